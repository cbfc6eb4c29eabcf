import { asObject, type JsonObject } from '../common/json';
import {
  boolean,
  integer,
  is,
  listOf,
  mapOf,
  maybe,
  mismatch,
  number,
  object,
  oneOf,
  tagged,
  text,
  type Mismatch,
  type Shape,
} from '../common/shape';
import type { Era } from '../protocol/messages';
import { AUDIENCE_AND_PRIORITY, NAMED, role } from './item-shapes';
import { LIST_KINDS, LISTS } from './lists';

// What the SDK clients demand of a server's messages. The items of the four lists have rules of their own.

const anyObject = object();
const id = is('a string or an integer', (value) => typeof value === 'string' || Number.isSafeInteger(value));
const withMeta = object({ _meta: maybe(anyObject) });
const noOther: Shape = (value) => [
  { steps: [], value, expected: 'absent', problem: 'a key that this kind of message may not have' },
];
const jsonrpc = oneOf('2.0');

const CALL = object({ jsonrpc, id: maybe(id), method: text, params: maybe(withMeta) }, noOther);
const SUCCESS = object({ jsonrpc, id, result: withMeta }, noOther);
const FAILURE = object({ jsonrpc, id: maybe(id), error: object({ code: integer, message: text }) }, noOther);

const base64: Shape = (value) => {
  if (typeof value !== 'string') return text(value);
  const packed = value.replace(/[ \t\n\f\r]/g, '');
  const digits = packed.length % 4 === 0 ? packed.replace(/==?$/, '') : packed;
  if (digits.length % 4 !== 1 && !/[^A-Za-z\d+/]/.test(digits)) return undefined;
  return mismatch(value, 'base64', value.startsWith('data:') ? 'a data: URL' : 'other text');
};

const timestamp = is(
  'a time with its zone',
  (value) => typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(value),
);
const annotated = {
  annotations: maybe(object({ ...AUDIENCE_AND_PRIORITY, lastModified: maybe(timestamp) })),
  _meta: maybe(anyObject),
};

const located = { uri: text, mimeType: maybe(text), _meta: maybe(anyObject) };
const textContents = object({ ...located, text });
const blobContents = object({ ...located, blob: base64 });
const contents: Shape = (value) => {
  const asText = textContents(value);
  return asText && 'blob' in asObject(value) ? blobContents(value) : asText;
};

const media = object({ data: base64, mimeType: text, ...annotated });
const block = tagged({
  text: object({ text, ...annotated }),
  image: media,
  audio: media,
  resource_link: object({ ...NAMED, ...located, size: maybe(number), ...annotated }),
  resource: object({ resource: contents, ...annotated }),
});

const changing = object({ listChanged: maybe(boolean) });
const greeting = {
  capabilities: object({
    tools: maybe(changing),
    prompts: maybe(changing),
    resources: maybe(object({ listChanged: maybe(boolean), subscribe: maybe(boolean) })),
    logging: maybe(anyObject),
    completions: maybe(anyObject),
    experimental: maybe(mapOf(anyObject)),
  }),
  instructions: maybe(text),
};

function resultShapes(era: Era): Map<string, Shape> {
  const isModern = era === 'modern';
  const cached: Record<string, Shape> = isModern
    ? {
        ttlMs: is('a whole number from 0', (value) => Number.isSafeInteger(value) && Number(value) >= 0),
        cacheScope: oneOf('public', 'private'),
      }
    : {};
  const called: Record<string, Shape> = isModern
    ? { content: listOf(block) }
    : { content: maybe(listOf(block)), structuredContent: maybe(anyObject) };
  const page = object({ nextCursor: maybe(text), ...cached });
  const serverInfo = object({ ...NAMED, version: text, websiteUrl: maybe(text) });
  return new Map([
    ['initialize', object({ protocolVersion: text, serverInfo, ...greeting })],
    ['server/discover', object({ supportedVersions: listOf(text), ...greeting })],
    ['tools/call', object({ ...called, isError: maybe(boolean) })],
    ['resources/read', object({ contents: listOf(contents), ...cached })],
    ['prompts/get', object({ description: maybe(text), messages: listOf(object({ role, content: block })) })],
    [
      'completion/complete',
      object({
        completion: object({ values: listOf(text), total: maybe(integer), hasMore: maybe(boolean) }),
      }),
    ],
    ...LIST_KINDS.map((kind) => [LISTS[kind].method, page] as const),
  ]);
}

const RESULTS = { legacy: resultShapes('legacy'), modern: resultShapes('modern') };

const level = oneOf('debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency');
const NOTIFICATIONS = new Map([
  [
    'notifications/progress',
    object({
      params: object({ progressToken: id, progress: number, total: maybe(number), message: maybe(text) }),
    }),
  ],
  [
    'notifications/message',
    object({
      params: object({ level, logger: maybe(text), data: is('a value', (value) => value !== undefined) }),
    }),
  ],
  ['notifications/resources/updated', object({ params: object({ uri: text }) })],
]);

/** Where a message breaks the protocol, and how. */
export type MessageFault = Pick<Mismatch, 'steps' | 'problem'>;

/** A message with such a fault is dropped unread, so its request seems to go unanswered. */
export function envelopeMismatch(message: JsonObject): MessageFault | undefined {
  if ('method' in message) return CALL(message)?.[0];
  if (!('error' in message)) return SUCCESS(message)?.[0];
  if (!('result' in message)) return FAILURE(message)?.[0];
  return {
    steps: [message.error === null ? 'error' : 'result'],
    problem: 'an answer has a result or an error, never both',
  };
}

export function resultMismatch(method: string, result: JsonObject, era: Era): MessageFault | undefined {
  return RESULTS[era].get(method)?.(result)?.[0];
}

export function notificationMismatch(method: string, message: JsonObject): MessageFault | undefined {
  return NOTIFICATIONS.get(method)?.(message)?.[0];
}
