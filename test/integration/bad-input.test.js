import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import WebSocket from 'ws';
import { controlAddress } from '../../electron/core/os/control-socket';
import { CALL_ARGUMENTS } from '../../shared/api';
import {
  badPacket,
  badRequest,
  deliver,
  delivered,
  nested,
  oddValue,
  PROTOTYPE_NAMES,
  requestText,
  shapedLike,
} from '../support/bad-input.js';
import { CLI, fixture, isAlive, NODE, ROOT, wire } from '../support/sandbox.js';
import { test } from '../support/test.js';
import { startDeck } from '../support/web-deck.js';

const MIB = 2 ** 20;
const addressOf = ({ hostname, port }) => ({ host: hostname, port });

async function deliverAll(address, deliveries) {
  while (deliveries.length > 0)
    await Promise.all(deliveries.splice(0, 20).map((one) => deliver(address, one)));
}

async function printedUrl(child) {
  await expect.poll(() => child.text('stdout')).toContain('}');
  return new URL(JSON.parse(child.text('stdout')).url);
}

describe('open --web', () => {
  async function deckWithServer(box) {
    const deck = await startDeck(box);
    await deck.launch('kept', fixture());
    const { pid } = await deck.until('kept', { health: { level: 'ok' } });
    const ended = deck.child.done.then(({ stderr }) => Promise.reject(new Error(`It ended: ${stderr}`)));
    ended.catch(() => {});
    return {
      ...deck,
      upgrade: {
        ...{ Host: deck.url.host, Origin: deck.url.origin, Connection: 'Upgrade', Upgrade: 'websocket' },
        'Sec-WebSocket-Key': Buffer.alloc(16).toString('base64'),
        'Sec-WebSocket-Version': 13,
        'Sec-WebSocket-Protocol': deck.token,
      },
      /** Resolves to the code with which the connection closed. */
      async sendAlone(text) {
        const socket = new WebSocket(`ws://${deck.url.host}`, deck.token, { origin: deck.url.origin });
        await once(socket, 'open');
        socket.on('error', () => {}).send(text);
        socket.close(1000);
        return (await once(socket, 'close'))[0];
      },
      /** An error that nothing handled would be on stderr. */
      async expectUnharmed() {
        expect(await Promise.race([deck.view('kept'), ended])).toMatchObject({ pid, state: 'running' });
        expect([isAlive(pid), deck.child.text('stderr')]).toEqual([true, '']);
      },
    };
  }

  test('outlasts bad HTTP requests, with and without the token', async ({ box }) => {
    const { url, upgrade, expectUnharmed } = await deckWithServer(box);
    const backwards = await fetch(`${url.origin}/index.html`, { headers: { Range: 'bytes=50-10' } });
    expect([backwards.status, await backwards.text()]).toEqual([200, expect.stringContaining('</html>')]);
    const paths = ['/', '/index.html', '/icon.svg'];
    const requests = fc.oneof(
      badRequest({ headers: { Host: url.host }, paths }),
      badRequest({ headers: upgrade, paths }),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    await deliverAll(addressOf(url), fc.sample(delivered(requests), 1500));
    await expectUnharmed();
  });

  test('outlasts broken frames and malformed packets', async ({ box }) => {
    const { url, upgrade, sendAlone, expectUnharmed } = await deckWithServer(box);
    const handshake = Buffer.from(requestText('GET', '/', upgrade));
    const frames = fc
      .tuple(
        fc.constantFrom(0x81, 0x82, 0x01, 0x80, 0x88, 0x89, 0xc1, 0x83),
        fc.uint8Array({ size: 'medium' }),
      )
      .map(([opcode, rest]) => Buffer.concat([handshake, Buffer.from([opcode]), rest]));
    await deliverAll(addressOf(url), fc.sample(delivered(frames), 300));
    for (const packet of fc.sample(badPacket, 400)) await sendAlone(packet);
    await expectUnharmed();
  });

  test('refuses a message that would not fit in memory once parsed', async ({ box }) => {
    const { sendAlone, expectUnharmed } = await deckWithServer(box);
    const call = (args) => `{"t":"q","i":"1","m":"call","a":["addServers",[${args}]]}`;
    const objects = `[${'{},'.repeat(10 * MIB)}{}]`;
    for (const args of [objects, JSON.stringify(objects), `[${'0,'.repeat(MIB)}0]`, nested(1000)])
      expect(await sendAlone(call(args))).toBe(1009);
    await sendAlone(Buffer.alloc(129 * MIB));
    await expectUnharmed();
  });

  test('answers every call, whatever its arguments', async ({ box }) => {
    const { api, expectUnharmed } = await deckWithServer(box);
    await box.cli(['call', 'echo', 'text=hello', '--', ...fixture()]);
    const ended = (await box.json(['sessions'])).find(({ live }) => !live);
    const texts = [ended.id, ended.name, `${ended.name}@prev`, nested(20_000)];
    for (const [name, schema] of Object.entries(CALL_ARGUMENTS)) {
      // The demo takes seconds to start, and has one argument.
      const shaped = name === 'setDemo' ? [] : fc.sample(shapedLike(schema, texts), 12);
      const odd = fc.sample(fc.array(oddValue, { minLength: 1, maxLength: 3 }), 4);
      for (const args of [...shaped, ...odd.filter(([first]) => first !== true)])
        await api[name](...args).catch((error) => expect(error.code).toEqual(expect.any(String)));
    }
    for (const name of PROTOTYPE_NAMES) await expect(api[name]()).rejects.toMatchObject({ code: 'bad-call' });
    await expectUnharmed();
  });

  test('serves its page after an update has removed the files', async ({ box }) => {
    const app = join(box.home, 'app');
    cpSync(join(ROOT, 'dist'), app, { recursive: true });
    const { origin } = await printedUrl(box.spawn([NODE, join(app, 'cli.cjs'), 'open', '--web', '--json']));
    rmSync(join(app, 'renderer'), { recursive: true });
    expect(await (await fetch(origin)).text()).toContain('</html>');
  });
});

test('the echo server outlasts bad HTTP requests and messages', async ({ box }) => {
  const echo = box.spawn([NODE, CLI, 'echo', '--http', '--port', '0', '--json']);
  const url = await printedUrl(echo);
  const headers = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'a', version: '1' } };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
  const initialize = () => fetch(url, { method: 'POST', headers, body });
  const session = { 'Mcp-Session-Id': (await initialize()).headers.get('mcp-session-id') };

  const method = fc.constantFrom('initialize', 'tools/call', 'notifications/cancelled', ...PROTOTYPE_NAMES);
  const messages = fc.oneof(
    badPacket,
    fc
      .record({ jsonrpc: fc.constant('2.0'), id: fc.oneof(fc.nat(), oddValue), method, params: oddValue })
      .map((message) => JSON.stringify(message)),
    fc.constantFrom(
      body,
      body.replace('{}', `{"experimental":{"a":{"b":${nested(100_000)}}}}`),
      `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"token":${nested(100_000)}}}}`,
    ),
  );
  const requests = [{}, session].map((more) =>
    badRequest({ headers: { Host: url.host, ...headers, ...more }, paths: [url.pathname], body: messages }),
  );
  await deliverAll(addressOf(url), fc.sample(delivered(fc.oneof(...requests)), 300));
  expect((await initialize()).status).toBe(200);
});

test('a tap outlasts whatever is written to its control socket', async ({ box }) => {
  const server = wire(box.tap(fixture()));
  await server.initialize();
  await expect.poll(() => box.json(['ps'])).toHaveLength(1);
  const [{ session, pid }] = await box.json(['ps']);
  const address = { path: controlAddress(session) };
  const lines = badPacket.map((packet) => Buffer.from(`${packet}\n`));
  await deliverAll(address, fc.sample(delivered(lines), 400));
  await deliver(address, { bytes: Buffer.alloc(8 * MIB, '[') });
  for (const variables of [7, 'a', ['a'], { a: { toString: 0 } }]) {
    const bytes = `${JSON.stringify({ t: 'q', i: '1', m: 'call', a: ['restart', [variables]] })}\n`;
    expect(await deliver(address, { bytes })).toContain('bad-call');
  }
  expect(await server.call('echo', { text: 'still here' })).toEqual({ text: 'still here' });
  expect(await box.json(['ps'])).toMatchObject([{ session, pid }]);
});
