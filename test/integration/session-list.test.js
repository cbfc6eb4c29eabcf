import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { said, writeJournal } from '../support/recording.js';
import { fixture, wire } from '../support/sandbox.js';
import { shop, TOOLS } from '../support/shop.js';
import { test } from '../support/test.js';

const PING = [said(0, 'client', { id: 1, method: 'ping' })];
const indexOf = (box) => join(box.data, 'cache/sessions.index');

/** More than the newest ones, which are looked at each time. Gives the oldest's file. */
function writeMany(box, count = 300) {
  const files = Array.from({ length: count }, (_, at) => writeJournal(box, `1-${1000 + at}`, PING, 'other'));
  return files[0];
}

test('a finished session is read once, and again if the index is of another version or damaged', async ({
  box,
}) => {
  const oldest = writeMany(box);
  const listed = await box.json(['sessions']);
  expect(listed).toHaveLength(300);
  // Only a command that opens the journal can see this.
  writeFileSync(oldest, readFileSync(oldest, 'utf8').replace(/\n.*/, '$&$&'));
  expect(await box.json(['sessions'])).toEqual(listed);

  const index = readFileSync(indexOf(box), 'utf8');
  for (const text of [
    index.replaceAll('"by":"', '"by":"old'),
    index.replaceAll('"header"', '\0'),
    index.slice(-500),
  ]) {
    writeFileSync(indexOf(box), text);
    const sessions = await box.json(['sessions']);
    expect(sessions).toHaveLength(300);
    expect(sessions.find(({ file }) => file === oldest).messages).toBe(2);
  }
});

test('a diff sums up no session of another server', async ({ box }) => {
  const server = shop(box);
  await server.record();
  writeMany(box);
  server.build({ version: '2.0.0', tools: [TOOLS[0]] });
  const { changes } = await box.json(['diff', 'shop@prev', '--', ...server.command]);
  expect(changes).toMatchObject([{ name: 'refund', change: 'removed' }]);
  const lines = readFileSync(indexOf(box), 'utf8').split('\n');
  expect(lines.filter((line) => line.includes('"name":"other"') && line.includes('"facts"'))).toEqual([]);
});

test('a session that was deleted or has grown is listed as it now is', async ({ box }) => {
  writeMany(box, 3);
  await box.cli(['sessions', '1-1000', '--delete', '--yes']);
  await box.cli(['sessions']);
  writeJournal(box, '1-1002', [...PING, ...PING], 'other');
  expect(await box.json(['sessions'])).toMatchObject([
    { id: '1-1001', messages: 1 },
    { id: '1-1002', messages: 2 },
  ]);
});

test('beside many small sessions, a tap has the oldest pruned by a process of its own', async ({ box }) => {
  box.write('.mcpdeck/settings.json', '{"recording": {"totalMiB": 1}}');
  const padding = said(0, 'client', { method: 'note', params: { text: 'x'.repeat(4000) } });
  const files = Array.from({ length: 300 }, (_, at) =>
    writeJournal(box, `1-${1000 + at}`, [padding], 'other'),
  );
  const client = wire(box.tap(fixture()));
  await client.initialize();
  await client.call('large', { bytes: 200_000 });
  await expect.poll(() => existsSync(join(box.data, 'pruned.json'))).toBe(true);
  expect([existsSync(files[0]), existsSync(files.at(-1))]).toEqual([false, true]);
  expect(readdirSync(join(box.data, 'sessions')).length).toBeLessThan(260);
});
