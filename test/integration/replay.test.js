import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { real, wire } from '../support/sandbox.js';
import { calling, reader, shop, tool, TOOLS } from '../support/shop.js';
import { test } from '../support/test.js';
import { runTimingOut } from '../support/time-out.js';
import { startDeck } from '../support/web-deck.js';

const CALLS = [
  ['get_order', { id: '1' }],
  ['refund', { id: '1' }],
  ['refund', { id: '2' }],
  ['get_order', { id: '2' }],
];

/** A recorded session, and another build to send its calls to. */
async function recorded(box, spec, use = calling(...CALLS)) {
  const id = await shop(box).record(use);
  const next = shop(box, spec, 'next');
  const args = (...flags) => ['replay', id, ...flags, '--', ...next.command];
  return { id, next, args, sent: () => next.received().map((line) => JSON.parse(line).params.name) };
}

test('only reads are sent, and every skip is listed in each format', async ({ box }) => {
  const { args, sent } = await recorded(box, {}, async (client) => {
    await calling(...CALLS)(client);
    await client.request('prompts/get', { name: 'greet' });
    await client.request('shop/wipe');
  });
  expect(await box.json(args())).toMatchObject({
    changes: [],
    notes: expect.arrayContaining([expect.stringContaining('3 of 6 calls were sent')]),
    skipped: [
      { name: 'refund', arguments: expect.stringContaining('1'), reason: 'It is not marked read-only' },
      { name: 'refund', arguments: expect.stringContaining('2') },
      { name: 'shop/wipe', reason: 'It is not a read' },
    ],
  });
  expect(sent()).toEqual(['get_order', 'get_order']);
  for (const flags of [[], ['--markdown']]) {
    const { code, stdout } = await box.cli(args(...flags));
    expect([code, stdout.match(/Skipped /g).length]).toEqual([0, 3]);
  }
});

test.for([[['--allow', 'refund']], [['--all']]])(
  '%j sends the others, in order',
  async ([flags], { box }) => {
    const { args, sent } = await recorded(box);
    expect(await box.json(args(...flags))).toMatchObject({ changes: [], skipped: [] });
    expect(sent()).toEqual(CALLS.map(([name]) => name));
  },
);

test('a tool must be read-only in both builds', async ({ box }) => {
  const { args, sent } = await recorded(box, { tools: [tool('get_order'), reader('refund')] });
  expect((await box.json(args())).skipped).toHaveLength(4);
  expect(sent()).toEqual([]);
});

test('a changed result is for review, and fails only with --fail-on', async ({ box }) => {
  const { args } = await recorded(box, { answers: { get_order: { total: 5 } } });
  const change = { kind: 'call', name: 'get_order', severity: 'review', path: '/content/0/text/total' };
  const { code, stdout } = await box.cli(args('--json'));
  expect([code, JSON.parse(stdout).changes]).toMatchObject([0, [change, change]]);
  expect((await box.cli(args('--fail-on', 'review'))).code).toBe(1);
});

test.for([
  ['crash', 0, 3],
  ['hang', 2, 0],
])('a %s is a breaking outcome, and what it kept back is listed', async ([answer, hangs, skips], { box }) => {
  const { args, sent } = await recorded(box, { answers: { get_order: answer } });
  const orders = () => sent().filter((name) => name === 'get_order').length;
  const { code, stdout } = await runTimingOut(box, args('--json', '--all'), orders, hangs);
  const { changes, skipped } = JSON.parse(stdout);
  expect([code, changes[0]]).toMatchObject([1, { kind: 'call', name: 'get_order', severity: 'breaking' }]);
  expect(skipped.map(({ reason }) => reason)).toEqual(Array(skips).fill('The server ended during get_order'));
});

test('a masked argument needs --set, whose value reaches the server and no file of ours', async ({ box }) => {
  const { next, args } = await recorded(box, {}, calling(['get_order', { password: 'first-value' }]));
  expect((await box.json(args())).skipped).toMatchObject([
    { reason: 'Its password was masked in the recording' },
  ]);
  expect(next.received()).toEqual([]);

  const typed = 'correct=horse "battery"';
  const { stdout } = await box.cli(args('--json', '--set', `password=${typed}`));
  expect(JSON.parse(stdout).skipped).toEqual([]);
  expect(JSON.parse(next.received()[0]).params.arguments).toEqual({ password: typed });
  const files = readdirSync(box.data, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  const kept = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  expect([stdout, ...kept].filter((text) => text.includes('horse'))).toEqual([]);
});

test('a 64-bit id is sent again digit for digit', async ({ box }) => {
  const params = '{"name":"get_order","arguments":{"id":9007199254740993}}';
  const { next, args } = await recorded(box, {}, async (client) => {
    client.tap.stdin.write(`{"jsonrpc":"2.0","id":"big","method":"tools/call","params":${params}}\n`);
    await client.request('ping');
  });
  expect((await box.json(args())).changes).toEqual([]);
  expect(next.received()).toEqual([expect.stringContaining('"id":9007199254740993')]);
});

test('a replay that could test nothing is refused', async ({ box }) => {
  const { next, args } = await recorded(box);
  const refusal = async (words) => (await box.json(words)).error.message;
  const of = (session) => ['replay', session, '--', ...next.command];
  expect(await refusal(args('--allow', 'refnud'))).toContain('--allow refnud');
  expect(await refusal(of('nothing'))).toContain('There is no session nothing');
  expect(await refusal(of(box.write('a.json', JSON.stringify(TOOLS))))).toContain('is a snapshot');
  expect(await refusal(of(await next.record()))).toContain('has no calls');
});

test("a server's name stands for its newest session with calls", async ({ box }) => {
  const { next, sent } = await recorded(box);
  await shop(box).record();
  expect(await box.json(['replay', 'shop', '--', ...next.command])).toMatchObject({ changes: [] });
  expect(sent()).toEqual(['get_order', 'get_order']);
});

test('diff takes its second side after --, as replay does', async ({ box }) => {
  const { id, next } = await recorded(box, { tools: [reader('get_order')] });
  const { changes } = await box.json(['diff', id, '--', ...next.command]);
  expect(changes).toMatchObject([{ name: 'refund', change: 'removed' }]);
  expect((await box.json(['diff', id, id, '--', ...next.command])).error.code).toBe('usage');
});

test('a real server is replayed to its next version', async ({ box }) => {
  const path = box.write('files/note.txt', 'hello');
  const tap = box.tap(real('filesystem', join(box.home, 'files')));
  const client = wire(tap);
  await client.initialize();
  await client.request('tools/list');
  await calling(['write_file', { path, content: 'old' }], ['read_text_file', { path }])(client);
  tap.stdin.end();
  await tap.done;
  box.write('files/note.txt', 'new');
  const next = real('filesystem-modern', join(box.home, 'files'));
  const { changes, skipped } = await box.json(['replay', 'latest', '--', ...next]);
  expect(changes.filter(({ kind }) => kind === 'call')).toMatchObject([
    { name: 'read_text_file', change: 'changed', path: '/content/0/text' },
  ]);
  expect([skipped, readFileSync(path, 'utf8')]).toMatchObject([[{ name: 'write_file' }], 'new']);
});

test('the app replays, and its session diff leaves the skipped calls out', async ({ box }) => {
  const { id, next } = await recorded(box, { answers: { get_order: { total: 5 } } });
  const { api } = await startDeck(box);
  expect((await api.replayOffer(id)).tools).toEqual([
    { name: 'get_order', calls: 2, readOnly: true },
    { name: 'refund', calls: 2, readOnly: false },
  ]);
  const { session, skipped } = await api.replay(
    id,
    { command: next.side.slice(4) },
    { allowed: [], values: {} },
  );
  expect(skipped).toHaveLength(2);
  const query = { before: id, after: session, muted: [], folds: true };
  expect((await api.compareCalls(query)).counts).toMatchObject({ result: 2, 'only-before': 0 });
  const { paths } = await api.callDetail(query, await api.nextDifference(query, 0));
  expect((await api.compareCalls({ ...query, muted: paths })).counts).toMatchObject({ same: 2, result: 0 });
  expect(await api.callRows({ ...query, muted: paths }, 0, 10)).toEqual([{ folded: 2 }]);
});

test('the app shows progress, and cancelling lists the rest as skipped', async ({ box }) => {
  const { id, next } = await recorded(box, { answers: { refund: 'hang' } });
  const { api } = await startDeck(box);
  const replay = api.replay(id, { command: next.side.slice(4) }, { allowed: ['refund'], values: {} });
  await expect.poll(async () => (await api.state()).replay).toEqual({ done: 1, total: 4 });
  await api.cancelExperiment();
  expect((await replay).skipped.map(({ reason }) => reason)).toEqual(
    Array(2).fill('The replay was cancelled'),
  );
  await expect.poll(async () => (await api.state()).replay).toBeUndefined();
});
