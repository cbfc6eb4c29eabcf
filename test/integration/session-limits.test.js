import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { SessionCatalogue } from '../../electron/core/sessions/catalogue';
import { dataPaths, journalFile } from '../../electron/core/os/paths';
import { sessionIds } from '../../electron/core/sessions/files';
import { setPinned } from '../../electron/core/sessions/labels';
import { pruneRecordings, readPruned } from '../../electron/core/sessions/prune';
import { Recorder } from '../../electron/core/sessions/recorder';
import { SettingsFile } from '../../electron/core/settings/settings-file';
import { writeJournal, wrote } from '../support/recording.js';
import { test } from '../support/test.js';

test('pruning spares pins and imports, takes caches along, and says what it took', async ({ box }) => {
  const paths = dataPaths(box.data);
  for (const id of ['1', '2', '3']) writeJournal(box, id, [wrote(0, 'stderr', 'x'.repeat(1000))], 'orders');
  const header = { format: 1, name: 'orders', startedAt: 0, imported: { format: 'session', file: 'x' } };
  box.write('.mcpdeck/sessions/0.ndjson', `${JSON.stringify(header)}\n${'x'.repeat(9000)}`);
  setPinned(paths, '1', true);
  const gone = ['2.rows', '2.digest', '2.rows.77-1', 'stray.rows'].map((name) =>
    box.write(`.mcpdeck/cache/${name}`, 'x'.repeat(500)),
  );
  const kept = ['3.rows', 'other'].map((name) => box.write(`.mcpdeck/cache/${name}`, 'x'));

  expect((await pruneRecordings(new SessionCatalogue(paths), 3000)).deleted).toEqual(['2']);
  expect(sessionIds(paths)).toEqual(['0', '1', '3']);
  expect([...gone, ...kept].filter(existsSync)).toEqual(kept);
  expect(readPruned(paths)).toMatchObject([{ server: 'orders', count: 1 }]);
});

test('events alone cannot grow a session for ever', ({ box }) => {
  const paths = dataPaths(box.data);
  const options = { paths, name: 'x', control: 'attached', onProblem: expect.unreachable, maxBytes: 10_000 };
  const recorder = new Recorder(options);
  for (let count = 0; count < 20_000; count++) {
    recorder.event({ type: 'signal', signal: 'SIGUSR2' });
    if (count % 10 === 0) recorder.flush();
  }
  recorder.close();
  const text = readFileSync(journalFile(paths, recorder.id), 'utf8');
  expect(text.length).toBeLessThan(80_000);
  expect(text).toMatch(/"keeps":"nothing"\}\}\n[^\n]*"end"\}\}\n$/);
});

test('the tap reads settings with comments, and errs on the safe side with broken ones', async ({ box }) => {
  const read = () => {
    const settings = new SettingsFile(dataPaths(box.data));
    return { recordsPayloads: settings.recordsPayloads('café'), limits: settings.limits };
  };
  const recording = '"recording": {"totalMiB": 9000, "withoutPayloads": ["café"]}';
  const expected = { recordsPayloads: false, limits: { totalBytes: 9000 * 2 ** 20, sessionBytes: 2 ** 29 } };
  box.write('.mcpdeck/settings.json', `\ufeff{ // mine\r\n${recording},}`);
  expect(await read()).toMatchObject(expected);
  const file = box.write('.mcpdeck/settings.json', `{${recording} oops`);
  expect(await read()).toMatchObject(expected);
  rmSync(file);
  expect(await read()).toMatchObject({ recordsPayloads: true, limits: { totalBytes: 2 ** 31 } });
});
