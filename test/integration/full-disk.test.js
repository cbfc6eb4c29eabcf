import { cpSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { filesHolding } from '../support/flood.js';
import { ownMounts } from '../support/mounts.js';
import { recordInventory } from '../support/record-inventory.js';
import { said, writeJournal } from '../support/recording.js';
import { CLI, fixture, NODE, wire } from '../support/sandbox.js';
import { test } from '../support/test.js';

/** Moves the data folder to a full disk, with a session whose inventory is not in the history yet. */
async function withUnsavedInventory(box) {
  await recordInventory(box);
  const mounts = await ownMounts(box);
  await mounts.smallDisk(box.data);
  const data = mounts.seen(box.data);
  cpSync(box.data, data, { recursive: true });
  const journals = () => readdirSync(join(data, 'sessions')).map((name) => name.replace('.ndjson', ''));
  const saved = () => filesHolding(data, 'The echo tool').filter((file) => file.includes('history'));
  return { ...mounts, data, journals, saved, id: journals().find((id) => id !== 'spare') };
}

test('a session stays until its history can be saved', async ({ box }) => {
  const { cli, json, fill, id, journals, saved } = await withUnsavedInventory(box);
  const filler = fill(box.data);
  const remove = ['sessions', id, '--delete', '--yes'];
  expect(await cli(remove)).toMatchObject({
    code: 2,
    stdout: 'Nothing was deleted.\n',
    stderr: expect.stringMatching(/history could not be saved: the disk is full[^]*--force/),
  });
  expect(await json(remove)).toMatchObject({
    deleted: [],
    kept: [{ id }],
    error: { code: 'history-not-saved' },
  });
  expect(journals()).toEqual([id]);
  rmSync(filler);
  expect(await json(remove)).toMatchObject({ code: 0, deleted: [id], historyLost: [] });
  expect(saved()).toHaveLength(1);
});

test('deleting other sessions makes room for the history', async ({ box }) => {
  writeJournal(box, 'spare', [said(0, 'server', { method: 'x', params: { text: 'x'.repeat(200_000) } })]);
  const { json, fill, id, saved } = await withUnsavedInventory(box);
  fill(box.data);
  expect(await json(['sessions', id, 'spare', '--delete', '--yes'])).toMatchObject({
    code: 0,
    deleted: ['spare', id],
  });
  expect(saved()).toHaveLength(1);
});

test('--force frees the space, and says what was lost', async ({ box }) => {
  const { cli, fill, id, journals } = await withUnsavedInventory(box);
  fill(box.data);
  expect(await cli(['sessions', id, '--delete', '--yes', '--force'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('The inventories of 1 session could not be saved'),
  });
  expect(journals()).toEqual([]);
});

test('pruning keeps a session whose history cannot be saved, and says so', async ({ box }) => {
  const { json, data, id, journals } = await withUnsavedInventory(box);
  writeFileSync(join(data, 'history'), '');
  writeFileSync(join(data, 'settings.json'), '{"recording": {"totalMiB": 1}}');
  // A sparse file counts in full towards the limit, and takes no room.
  truncateSync(join(data, `sessions/${id}.ndjson`), 2 ** 21);
  expect(await json(['sessions', '--prune'])).toMatchObject({ code: 2, pruned: [], kept: [{ id }] });
  expect(journals()).toEqual([id]);
  rmSync(join(data, 'history'));
  expect(await json(['sessions', '--prune'])).toMatchObject({ code: 0, pruned: [id], kept: [] });
});

test('a recording that a full disk cut short says so, if there is room by its end', async ({ box }) => {
  const { smallDisk, inside, fill, json, cli } = await ownMounts(box);
  await smallDisk(box.data);
  const tap = box.spawn(inside([NODE, CLI, 'tap', '--', ...fixture()]));
  const server = wire(tap);
  await server.initialize();
  await expect.poll(async () => (await json(['sessions']))[0]?.messages).toBe(3);
  const filler = fill(box.data);
  await server.call('large', { bytes: 100_000 });
  await expect.poll(async () => (await json(['ps']))[0]?.reason).toBe('Not being recorded');
  rmSync(filler);
  tap.stdin.end();
  await tap.done;
  expect((await json(['sessions']))[0].reason).toBe('The recording was cut short, because the disk was full');
  expect((await cli(['log', 'latest'])).stdout).not.toContain('damaged');
});
