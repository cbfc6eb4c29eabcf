import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import * as modern from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect } from 'vitest';
import { serveEchoOnHttp } from '../../electron/core/echo/http';
import { dataPaths } from '../../electron/core/os/paths';
import { META } from '../../shared/protocol/messages';
import { ECHO, ECHO_TOOLS, reportOf, startEcho } from '../support/echo.js';
import { test } from '../support/test.js';
import { startDeck } from '../support/web-deck.js';

const INFO = { name: 'my-client', version: '1.2' };
const onStdio = (box) => ({ command: ECHO[0], args: ECHO.slice(1), env: box.env });
const modernClient = () => new modern.Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
const urlOf = async (box) => new URL((await startEcho(box)).url);

const message = (fields) => JSON.stringify({ jsonrpc: '2.0', ...fields });
const INITIALIZE = message({
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: INFO },
});
const PING = message({ id: 1, method: 'ping' });
const callWith = (args, name = 'debug_echo') =>
  `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

/** Not `fetch`, which will not set Host. */
async function send(url, { method = 'POST', body, session, headers } = {}) {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const sent = request(url, {
    method,
    headers: { ...usual, ...(session && { 'mcp-session-id': session }), ...headers },
  });
  const [response] = await once(sent.end(body), 'response');
  response.on('error', () => {});
  response.text = async () => (await response.toArray()).join('');
  return response;
}
const statusOf = async (...args) => (await send(...args)).resume().statusCode;
const open = async (url, headers) =>
  (await send(url, { body: INITIALIZE, headers })).resume().headers['mcp-session-id'];

test.for([
  ['a legacy client on stdio', (box) => [new Client(INFO), new StdioClientTransport(onStdio(box))]],
  ['a modern client on stdio', (box) => [modernClient(), new ModernStdio(onStdio(box))]],
  [
    'a legacy client over HTTP',
    async (box) => [new Client(INFO), new StreamableHTTPClientTransport(await urlOf(box))],
  ],
  [
    'a modern client over HTTP',
    async (box) => [modernClient(), new modern.StreamableHTTPClientTransport(await urlOf(box))],
  ],
])('serves %s, and records it', async ([what, make], { box }) => {
  const [client, transport] = await make(box);
  box.defer(() => client.close());
  await client.connect(transport);
  const call = async (name, args, _meta) => reportOf(await client.callTool({ name, arguments: args, _meta }));

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(ECHO_TOOLS);
  const params = { message: 7, nested: { list: [null, 'é'] } };
  const echoed = await call('debug_echo', params, { trace: 'abc' });
  expect(echoed).toEqual({
    tool: 'debug_echo',
    timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
    params,
    meta: expect.objectContaining({ trace: 'abc' }),
    sessionId: what === 'a legacy client over HTTP' ? transport.sessionId : null,
  });
  expect(echoed.meta[META.clientInfo]).toEqual(what.includes('modern') ? INFO : undefined);
  expect((await call('debug_inspect', { list: ['{}'] })).inspection.properties.list).toEqual({
    ...{ type: 'array', length: 1 },
    items: [{ type: 'string', length: 2, holdsJson: 'object' }],
  });
  expect(await call('debug_server_info', { anything: true })).toMatchObject({
    ...{ nodeVersion: process.version, platform: process.platform },
    ...{ uptime: expect.any(Number), memory: { rss: expect.any(Number) } },
  });
  const secrets = { password: 'zq1', words: ['--token', 'zq2-of-some-length'] };
  expect((await call('debug_echo', secrets)).params).toEqual(secrets);
  await call('debug_inspect', secrets);
  await expect(call('nothing')).rejects.toThrow('The tools are debug_echo');

  const [session] = await box.json(['sessions']);
  expect(session).toMatchObject({ name: 'mcpdeck-echo', client: 'my-client', live: true });
  const recorded = await box.log(session.id);
  expect(JSON.stringify(recorded.filter(({ message }) => message))).not.toMatch(/zq\d/);
  const called = recorded.find(({ message }) => message?.method === 'tools/call');
  expect(called).toMatchObject({ from: 'client', message: { params: { arguments: params } } });
});

describe('on stdio', () => {
  async function answersTo(box, lines) {
    const child = box.spawn(ECHO);
    child.stdin.end(`${lines.join('\r\n')}\r\n`);
    const { code, stdout, stderr } = await child.done;
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  test.for([
    ['an integer too large for a double', '{"id":12345678901234567891}', '"id": 12345678901234567891'],
    ['arguments that were encoded twice', '"{\\"a\\":1}"', '"params": "{\\"a\\":1}"'],
    ['a key that objects treat specially', '{"__proto__":{"a":1}}', '"__proto__": {'],
    ['nesting past the limit', `{"a":${'['.repeat(9000)}${']'.repeat(9000)}}`, 'nested deeper than 256'],
  ])('reports %s, though stdin has already ended', async ([, args, shown], { box }) => {
    const answers = await answersTo(box, [`\uFEFF${INITIALIZE}`, callWith(args)]);
    expect(answers.find(({ id }) => id === 2).result.content[0].text).toContain(shown);
  });

  test('says what it cannot read, and goes on', async ({ box }) => {
    const answers = await answersTo(box, ['hello', '{"id":5,"method":"ping"}', '', INITIALIZE, `[${PING}]`]);
    expect(answers.map(({ id, error }) => [id, error?.code]).sort()).toEqual([
      [null, -32700],
      [0, undefined],
      [1, undefined],
      [5, -32600],
    ]);
    expect(await box.log()).toContainEqual(expect.objectContaining({ from: 'client', text: 'hello' }));
  });

  test('gets no finding from the doctor', async ({ box }) => {
    expect((await box.json(['doctor', '--', ...ECHO])).findings).toEqual([]);
    expect((await box.json(['doctor', 'latest'])).findings).toEqual([]);
  });

  test('serves all the same when it cannot record', async ({ box }) => {
    const child = box.spawn(ECHO, { env: { MCPDECK_HOME: box.write('a-file', '') } });
    child.stdin.end(`${INITIALIZE}\n`);
    const { code, stdout, stderr } = await child.done;
    expect([code, JSON.parse(stdout).result.serverInfo.name]).toEqual([0, 'mcpdeck-echo']);
    expect(stderr).toContain('not being recorded');
  });
});

describe('over HTTP', () => {
  test('sessions are independent, and an ended or unknown one gets 404', async ({ box }) => {
    const { url } = await startEcho(box);
    const [first, second] = [await open(url), await open(url)];
    expect(first).not.toBe(second);
    const stream = await send(url, { method: 'GET', session: first });
    expect(stream.headers['content-type']).toBe('text/event-stream');
    const closed = new Promise((resolve) => stream.resume().on('close', resolve));

    expect(await statusOf(url, { method: 'DELETE', session: first })).toBe(200);
    await closed;
    for (const session of [first, 'never-given'])
      for (const sent of [{ body: PING }, { method: 'GET' }, { method: 'DELETE' }])
        expect(await statusOf(url, { ...sent, session })).toBe(404);
    expect(await statusOf(url, { body: PING, session: second })).toBe(200);
    const named = (await box.json(['sessions'])).filter(({ client }) => client === 'my-client');
    expect(named.map(({ live }) => live).sort()).toEqual([false, true]);
    expect((await box.json(['doctor'])).findings).toEqual([]);
  });

  test('refuses what it should, and says why', async ({ box }) => {
    const { url } = await startEcho(box);
    for (const [to, sent, status, why] of [
      [url, { body: INITIALIZE, headers: { host: 'rebound.example' } }, 403, 'Invalid Host'],
      [url, { body: INITIALIZE, headers: { origin: 'https://other.example' } }, 403, 'Invalid Origin'],
      [url.replace('/mcp', '/sse'), { method: 'GET' }, 404, 'is at /mcp'],
      [url, { method: 'PUT' }, 405, 'PUT'],
      [url, { body: callWith(`{"a":"${'x'.repeat(5e6)}"}`) }, 413, '4 MiB'],
      [url, { body: '{' }, 400, 'not JSON'],
      [url, { body: PING }, 400, 'Mcp-Session-Id'],
      [url, { body: INITIALIZE, headers: { accept: 'application/json' } }, 406, 'text/event-stream'],
    ]) {
      const response = await send(to, sent);
      expect([response.statusCode, await response.text()]).toEqual([status, expect.stringContaining(why)]);
    }
    const origin = 'http://localhost:6274';
    const { statusCode, headers } = await send(url, { method: 'OPTIONS', headers: { origin } });
    expect([statusCode, headers['access-control-allow-origin']]).toEqual([204, origin]);
  });

  test('logs and records headers and bodies, with secrets masked', async ({ box }) => {
    const { url, child } = await startEcho(box);
    const headers = {
      authorization: 'Bearer opaque-value-1',
      'x-team-key': 'opaque-value-2',
      'x-trace': 'plain',
    };
    const session = await open(url, headers);
    const args = '{\n"password":"opaque-value-3",\n"note":"opaque-value-1 \\u001b[2J"}';
    const answer = await send(`${url}?api_key=opaque-value-4`, { body: callWith(args), session, headers });
    expect(await answer.text()).toContain('opaque-value-3');
    child.kill();
    const { code, stdout } = await child.done;

    const [{ file, live }] = await box.json(['sessions']);
    expect([code, live]).toEqual([0, false]);
    for (const text of [stdout, readFileSync(file, 'utf8')]) {
      expect(text).toMatch(/x-trace\W+plain/);
      expect(text).toMatch(/authorization\W+(Bearer )?\[masked\]/);
      expect(text).toContain('"password":"[masked]"');
      expect(text).not.toContain('opaque-value');
    }
  });

  test('an idle session expires, and one with a stream open does not', async ({ box }) => {
    const options = { paths: dataPaths(box.data), host: '127.0.0.1', port: 0, idleMs: 1000, onProblem() {} };
    const { url, close } = await serveEchoOnHttp(options);
    box.defer(close);
    const listening = await open(url);
    await send(url, { method: 'GET', session: listening });
    const idle = await open(url);
    await expect.poll(async () => (await box.json(['sessions'])).some(({ live }) => !live)).toBe(true);
    expect(await statusOf(url, { body: PING, session: idle })).toBe(404);
    expect(await statusOf(url, { body: PING, session: listening })).toBe(200);
  });

  test('honours HOST, and explains a port that it cannot have', async ({ box }) => {
    const { url } = await startEcho(box, { HOST: '127.0.0.2' });
    const { hostname, port } = new URL(url);
    expect([hostname, await statusOf(url, { body: INITIALIZE })]).toEqual(['127.0.0.2', 200]);
    const errorWith = async (PORT) =>
      (await box.json(['echo', '--http'], { env: { HOST: hostname, PORT } })).error;
    expect(await errorWith(port)).toEqual({ code: 'port-taken', message: expect.stringContaining(port) });
    expect((await errorWith('http')).message).toContain('PORT is "http"');
  });

  test('the app starts and stops one, which ends when the app does', async ({ box }) => {
    const { api, child, until } = await startDeck(box);
    await Promise.all([api.startEcho(0), api.startEcho(0)]);
    const { url } = (await api.state()).echo;
    const session = await open(url);
    await api.stop(
      (await until('mcpdeck-echo', { client: { id: 'my-client' }, health: { level: 'ok' } })).id,
    );
    expect(await statusOf(url, { body: PING, session })).toBe(404);
    await api.stopEcho();
    expect((await api.state()).echo).toBeUndefined();

    await api.startEcho(Number(new URL(url).port));
    child.kill();
    expect((await child.done).code).toBe(0);
    await expect(open(url)).rejects.toThrow();
  });
});
