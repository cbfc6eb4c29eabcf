import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventsOf } from '../../electron/core/http/body';
import { ModernHeaders } from '../../electron/core/http/modern-headers';
import { sessionFindings } from '../../shared/doctor/session';
import { STARTING, transition } from '../../shared/session/lifecycle';
import { httpSecrets, maskUrl } from '../../shared/masking/http';
import { META, MODERN_VERSION } from '../../shared/protocol/messages';
import { parseSnippet } from '../../shared/servers/snippet';
import { emptySessionState } from '../../shared/session/state';
import { foldRecord } from '../../shared/session/fold';

const URL = 'https://mcp.example.test/mcp';

test.for([
  [URL, { name: 'example.test', url: URL, headers: {} }],
  [
    `claude mcp add --transport http -s user docs ${URL} --header "X-Key: a b"`,
    { name: 'docs', url: URL, headers: { 'X-Key': 'a b' } },
  ],
  [`gemini mcp add --transport=sse docs ${URL}`, { name: 'docs', transport: 'sse' }],
  [`codex mcp add docs --url ${URL}`, { name: 'docs', url: URL }],
  [`claude mcp add docs -- npx mcp-remote ${URL}`, { name: 'docs', command: 'npx' }],
  [
    `"docs": {"type": "sse", "serverUrl": "${URL}", "headers": {"N": 1}}`,
    { url: URL, transport: 'sse', headers: { N: '1' } },
  ],
])('reads %s', ([snippet, server]) => {
  expect(parseSnippet(snippet).servers).toMatchObject([server]);
});

test("a URL's password and secret parameters are masked and learned, however they are encoded", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1, unit: 'grapheme' }), (secret) => {
      const encoded = encodeURIComponent(secret);
      const url = `https://me:${encoded}@example.test/a?page=2&api_key=${encoded}`;
      expect(maskUrl(url)).toBe('https://me:[masked]@example.test/a?page=2&api_key=[masked]');
      expect(httpSecrets({ url, headers: {} })).toContain(secret);
    }),
  );
});

test.for([
  ['${API_KEY}', '${API_KEY}'],
  ['{env:API_KEY}', '{env:API_KEY}'],
  ['$API_KEY', '$API_KEY'],
  ['$ecretWord', '[masked]'],
  ['{hunter2}', '[masked]'],
  ['${KEY:-hunter2}', '${KEY:-[masked]}'],
])("in a URL, only a variable's name is spared: %s", ([value, shown]) => {
  expect(maskUrl(`https://example.test/?token=${value}`)).toBe(`https://example.test/?token=${shown}`);
});

test('any name survives the header that repeats it', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }), fc.constant('=?base64?a?=')),
      (name) => {
        const request = {
          method: 'prompts/get',
          params: { name, _meta: { [META.protocolVersion]: MODERN_VERSION } },
        };
        const value = new Headers(new ModernHeaders().of(request, () => '').sent).get('mcp-name');
        const [, encoded] = /^=\?base64\?(.*)\?=$/.exec(value) ?? [];
        expect(encoded === undefined ? value : Buffer.from(encoded, 'base64').toString()).toBe(name);
      },
    ),
  );
});

test('events read the same wherever their bytes are cut', async () => {
  const bytes = Buffer.from('\ufeffid: 1\r\ndata: né\r\ndata: 😀\r\n\r\n: comment\n\nretry: 5\ndata: b\n\n');
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length), async (cut) => {
      const [found, resumption] = [[], {}];
      const response = new Response(ReadableStream.from([bytes.subarray(0, cut), bytes.subarray(cut)]));
      for await (const { data } of eventsOf(response, resumption)) found.push(data);
      expect([found, resumption]).toEqual([['né\n😀', 'b'], { lastEventId: '1', retryMs: 5 }]);
    }),
  );
});

test('a lost server is never given up, nor waited for longer than 8 s', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(200_000), { size: 'medium' }), (gaps) => {
      let [life, time] = [STARTING, 0];
      for (const gap of gaps) {
        const { next, effect } = transition(life, {
          type: 'lost',
          time: (time += gap % 7 ? gap % 100 : gap),
        });
        expect([next.state, effect.delay <= 8000]).toEqual(['restarting', true]);
        life = next;
      }
    }),
  );
});

test.for([
  ['ENOTFOUND', 'host-not-found', 'Host not found: mcp.example.test'],
  ['EAI_AGAIN', 'host-not-found', 'Host not found'],
  ['UND_ERR_CONNECT_TIMEOUT', 'host-unreachable', 'Cannot reach'],
  ['CERT_HAS_EXPIRED', 'certificate-rejected', 'has expired'],
  ['ERR_TLS_CERT_ALTNAME_INVALID', 'certificate-rejected', 'is not for mcp.example.test'],
  ['UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'certificate-rejected', 'is not trusted'],
])('%s is diagnosed as %s, and as nothing else', ([code, rule, title]) => {
  const state = emptySessionState();
  const exchange = {
    method: 'POST',
    url: URL,
    purpose: 'initialize',
    sent: {},
    received: {},
    error: { code, message: code },
  };
  for (const event of [
    { type: 'connect', url: URL, headerNames: [] },
    { type: 'http-failed', reason: code, exchange },
    { type: 'disconnect', reason: code },
  ])
    foldRecord(state, { time: 1, from: 'deck', event: { run: 1, ...event } }, { offset: 0, length: 1 });
  expect(sessionFindings({ state, now: 1, live: true })).toMatchObject([
    { rule, severity: 'error', title: expect.stringContaining(title) },
  ]);
});
