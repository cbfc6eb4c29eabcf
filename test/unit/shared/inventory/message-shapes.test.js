import { specTypeSchemas as v2 } from '@modelcontextprotocol/client';
import * as v1 from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  envelopeMismatch,
  notificationMismatch,
  resultMismatch,
} from '../../../../shared/inventory/message-shapes';

const icons = [{ src: 'a', mimeType: 'image/png', sizes: ['1x1'], theme: 'dark' }];
const annotations = { audience: ['user'], priority: 0.5, lastModified: '2026-01-02T03:04:05Z' };
const texts = { uri: 'a', mimeType: 'b', text: 'c', _meta: {} };
const blocks = [
  { type: 'text', text: 'a', annotations, _meta: {} },
  { type: 'image', data: 'YQ==', mimeType: 'a' },
  { type: 'audio', data: '', mimeType: 'a' },
  { type: 'resource_link', uri: 'a', name: 'b', title: 'c', description: 'd', size: 1, icons },
  { type: 'resource', resource: texts },
];
const capabilities = {
  tools: { listChanged: true },
  prompts: {},
  resources: { subscribe: true },
  logging: {},
  completions: {},
  experimental: { a: {} },
};
const serverInfo = { name: 'a', version: '1', title: 'b', websiteUrl: 'c', description: 'd', icons };
const ODD = [undefined, null, 'x', 'data:a', 'user', '', 2, 1.5, -1, true, [], ['x'], {}];

/** The value with each of its parts, in turn, replaced by each odd value. */
function* mutants(value) {
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    for (const part of [...ODD, ...mutants(value[key])])
      yield JSON.parse(JSON.stringify(Object.assign(structuredClone(value), { [key]: part })));
  }
}

const schemasOf = (name) => [v2[name], v1[`${name}Schema`] ?? []].flat();
const accepts = (schema, value) => !schema['~standard'].validate(value).issues;
const ofResult = (method) => (value) => resultMismatch(method, value, 'legacy');
const ofNotification = (value) => notificationMismatch(value.method, value);
const notifying = (method, params) => [
  (value) => ofNotification({ ...value, method }),
  { params },
  { method },
];

test.for([
  [
    'InitializeResult',
    ofResult('initialize'),
    { protocolVersion: '1', capabilities, serverInfo, instructions: 'a' },
  ],
  ['DiscoverResult', ofResult('server/discover'), { supportedVersions: ['1'], capabilities }],
  ['CallToolResult', ofResult('tools/call'), { content: blocks, isError: false }],
  ['ReadResourceResult', ofResult('resources/read'), { contents: [texts, { uri: 'a', blob: 'YQ' }] }],
  [
    'GetPromptResult',
    ofResult('prompts/get'),
    { description: 'a', messages: [{ role: 'user', content: blocks[0] }] },
  ],
  [
    'CompleteResult',
    ofResult('completion/complete'),
    { completion: { values: ['a'], total: 1, hasMore: true } },
  ],
  ['PaginatedResult', ofResult('tools/list'), { nextCursor: 'a' }],
  [
    'ProgressNotification',
    ...notifying('notifications/progress', { progressToken: 1, progress: 1, total: 2, message: 'a' }),
  ],
  [
    'LoggingMessageNotification',
    ...notifying('notifications/message', { level: 'info', logger: 'a', data: 1 }),
  ],
  ['JSONRPCMessage', envelopeMismatch, { jsonrpc: '2.0', id: 1, result: { _meta: {} } }],
  ['JSONRPCMessage', envelopeMismatch, { jsonrpc: '2.0', id: 1, error: { code: 1, message: 'a', data: 1 } }],
  ['JSONRPCMessage', envelopeMismatch, { jsonrpc: '2.0', id: 1, method: 'a', params: { _meta: {} } }],
])('the shape of %s agrees with the SDKs', ([name, mismatchIn, good, fixed]) => {
  const schemas = schemasOf(name);
  const disagreements = [good, ...mutants(good)].filter(
    (value) => schemas.every((schema) => accepts(schema, { ...value, ...fixed })) !== !mismatchIn(value),
  );
  expect(disagreements).toEqual([]);
});

test('any mix of envelope keys is judged as the SDKs judge it', () => {
  const value = fc.constantFrom('2.0', 1, null, {}, { code: 1, message: 'a' });
  const fields = Object.fromEntries(
    ['id', 'method', 'params', 'result', 'error', 'extra'].map((key) => [key, value]),
  );
  fc.assert(
    fc.property(
      fc.record({ jsonrpc: fc.constant('2.0'), ...fields }, { requiredKeys: ['jsonrpc'] }),
      (message) => {
        for (const schema of schemasOf('JSONRPCMessage'))
          expect(!envelopeMismatch(message)).toBe(accepts(schema, message));
      },
    ),
    { numRuns: 500 },
  );
});
