import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CLI, fixture, NODE } from '../support/sandbox.js';
import { test } from '../support/test.js';
import { logFile, logText } from '../support/transfer.js';
import { startDeck } from '../support/web-deck.js';

test('commands take a log as SESSION without adding it to the recordings', async ({ box }) => {
  const env = { TMPDIR: join(box.home, 'tmp') };
  mkdirSync(env.TMPDIR);
  const renamed = box.write('new.log', logText('in-out.log').replaceAll('"order"', '"bill"'));
  const [log, doctor, diff, lines] = await Promise.all([
    box.cli(['log', logFile('payload.debug.log'), '--filter', 'tool:get_order'], { env }),
    box.json(['doctor', logFile('mcp-server-crash.log')], { env }),
    box.json(['diff', logFile('both.jsonl'), renamed], { env }),
    box.cli(['export', logFile('mcp-server-whole.log'), '--format', 'jsonrpc'], { env }),
  ]);
  expect(log.stdout).toContain('9007199254740993');
  expect(log.stderr).toContain('durations are not known');
  expect(doctor.findings).toMatchObject([{ rule: 'missing-entry-file' }]);
  expect(diff.changes).toContainEqual(expect.objectContaining({ kind: 'tool', name: 'get_order' }));
  expect(lines.stdout).toBe(logText('both.jsonl'));
  expect([await box.json(['sessions']), readdirSync(env.TMPDIR)]).toEqual([[], []]);
});

test('a secret that a config or the settings hold is in no import and no export', async ({ box }) => {
  const log = box.write('a.log', logText('in-out.log').replace('crème', 'from-a-config from-the-settings'));
  const config = { mcpServers: { a: { command: 'a', env: { API_KEY: 'from-a-config' } } } };
  box.write('.cursor/mcp.json', JSON.stringify(config));
  const { id, file } = await box.json(['import', log, '--name', 'shop']);
  expect(readFileSync(file, 'utf8')).toContain('[masked] from-the-settings');

  await box.cli(['add', 'own', '--env', 'TOKEN=from-the-settings', '--', 'own']);
  for (const format of ['session', 'json', 'jsonrpc']) {
    await box.cli(['export', id, '--format', format, '-o', 'out']);
    expect(readFileSync(join(box.home, 'out'), 'utf8')).toContain('[masked] [masked] | brûlée');
  }
  expect(await box.json(['export', 'shop', '-o', file])).toMatchObject({ error: { code: 'usage' } });
});

test('export stops quietly when its reader leaves', async ({ box }) => {
  await box.cli(['import', box.write('long.jsonl', logText('both.jsonl').repeat(1000))]);
  const child = box.spawn([NODE, CLI, 'export', 'latest']);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await child.done).toMatchObject({ code: 0, stderr: '' });
});

test('a long export reaches the reader of a named pipe whole', async ({ box }) => {
  await box.cli(['import', box.write('long.jsonl', logText('both.jsonl').repeat(1000))]);
  const pipe = join(box.home, 'pipe');
  await box.spawn(['mkfifo', pipe]).done;
  const writer = box.spawn([NODE, CLI, 'export', 'latest', '-o', pipe]);
  const [{ stdout }, whole] = await Promise.all([
    box.spawn(['cat', pipe]).done,
    box.cli(['export', 'latest']),
  ]);
  expect(stdout.length).toBe(whole.stdout.length);
  expect((await writer.done).code).toBe(0);
});

test("an import is no instance, and no part of its namesake's history or launch", async ({ box }) => {
  const other = { MCPDECK_HOME: join(box.home, 'other') };
  await box.cli(['list', '--', ...fixture()], { env: other });
  await box.cli(['export', 'latest', '-o', 'theirs.ndjson'], { env: other });
  const theirs = await box.json(['import', 'theirs.ndjson', '--name', 'shop']);
  await box.cli(['import', logFile('mcp-server-crash.log')]);

  const { api, view } = await startDeck(box);
  await api.addServers([{ name: 'shop', command: 'shop' }]);
  expect((await api.sessions()).sessions).toHaveLength(2);
  expect((await api.state()).instances.map(({ name }) => name)).toEqual(['shop']);
  expect((await view('shop')).session).toBeUndefined();
  expect([await api.histories(), existsSync(join(box.data, 'history'))]).toEqual([[], false]);
  expect((await api.chart({ instance: theirs.id })).runs.problem).toContain('It was imported');
});

test('a cancelled upload leaves nothing', async ({ box }) => {
  const env = { TMPDIR: join(box.home, 'tmp') };
  mkdirSync(env.TMPDIR);
  const { api } = await startDeck(box, { env });
  const uploads = () => readdirSync(env.TMPDIR).filter((name) => name.includes('upload'));
  const job = await api.beginImport([{ name: 'a.log', bytes: 100, modifiedAt: 0 }]);
  await api.uploadChunk(job, 0, btoa('half'));
  expect(uploads()).toHaveLength(1);
  await api.cancelTransfer(job);
  await expect(api.advanceImport(job)).rejects.toThrow('cancelled');
  expect([uploads(), (await api.sessions()).sessions]).toEqual([[], []]);
});

test('a log without times shows no durations, and one without payloads no empty list', async ({ box }) => {
  const untimed = await box.json(['import', logFile('both.jsonl')]);
  const outlined = await box.json(['import', logFile('mcp-server-new.log')]);
  const { api } = await startDeck(box);
  const lists = async ({ id }) => {
    const { rows } = await api.traffic({ scope: [id], filter: '', folds: true }, 0, 100);
    return rows.find(({ method }) => method === 'tools/list');
  };
  await expect.poll(() => lists(untimed)).toMatchObject({ status: 'ok', detail: '1 tool' });
  await expect
    .poll(() => lists(outlined))
    .toMatchObject({ took: 10, detail: expect.stringContaining('not recorded') });
  const { latency, handshakeMs, crashed } = await api.report(untimed.id);
  expect([(await lists(untimed)).took, latency, handshakeMs, crashed]).toEqual([
    undefined,
    undefined,
    undefined,
    false,
  ]);
});
