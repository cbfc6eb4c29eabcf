import { existsSync, readFileSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { dataPaths, journalFile } from '../../electron/core/os/paths';
import { sessionIds } from '../../electron/core/sessions/files';
import { setPinned } from '../../electron/core/sessions/labels';
import { pruneRecordings, readPruned } from '../../electron/core/sessions/prune';
import { planPruning } from '../../electron/core/sessions/prune-plan';
import { Recorder } from '../../electron/core/sessions/recorder';
import { StoredPolicy } from '../../electron/core/settings/stored-policy';
import { PayloadFilter } from '../../shared/session/omit-payloads';
import { happened, writeJournal, wrote } from '../support/recording.js';
import { test } from '../support/test.js';

const sum = (sessions) => sessions.reduce((total, { bytes }) => total + bytes, 0);

test('a plan spares what it must, and either makes room or stops a live session', () => {
  const rarely = fc.nat(4).map((roll) => roll === 0);
  const session = fc.record({
    header: fc.record({ name: fc.constantFrom(...'abcd'), startedAt: fc.nat(), imported: rarely }),
    bytes: fc.nat(1000),
    pinned: rarely,
    live: rarely,
  });
  fc.assert(
    fc.property(fc.array(session, { size: 'medium' }), fc.integer({ min: 1, max: 8000 }), (some, limit) => {
      const stored = some.map((one, id) => ({ ...one, id }));
      const { toDelete, crowding } = planPruning(stored, limit);
      const counted = stored.filter(({ pinned, header }) => !pinned && !header.imported);
      const share = limit / new Set(counted.map(({ header }) => header.name)).size;
      for (const one of toDelete) {
        expect(counted.includes(one) && !one.live).toBe(true);
        expect(sum(counted.filter(({ header }) => header.name === one.header.name))).toBeGreaterThan(share);
      }
      const left = sum(counted) - sum(toDelete);
      expect(left <= limit || crowding.length > 0).toBe(true);
      if (toDelete.length > 0) expect(left + toDelete.at(-1).bytes).toBeGreaterThan(limit);
    }),
    { numRuns: 500 },
  );
});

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

  expect((await pruneRecordings(paths, 3000)).deleted).toEqual(['2']);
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
  const read = () => new StoredPolicy(dataPaths(box.data), 'café').refresh();
  const recording = '"recording": {"totalMiB": 9000, "withoutPayloads": ["café"]}';
  const expected = { recordsPayloads: false, limits: { totalBytes: 9000 * 2 ** 20, sessionBytes: 2 ** 29 } };
  box.write('.mcpdeck/settings.json', `\ufeff{ // mine\r\n${recording},}`);
  expect(await read()).toMatchObject(expected);
  const file = box.write('.mcpdeck/settings.json', `{${recording} oops`);
  expect(await read()).toMatchObject(expected);
  rmSync(file);
  expect(await read()).toMatchObject({ recordsPayloads: true, limits: { totalBytes: 2 ** 31 } });
});

test('without payloads, the start of a first call that pauses is left out, and a prompt at start-up kept', () => {
  const kept = (from, start) =>
    new PayloadFilter(false).apply(
      JSON.stringify(happened(0, { type: 'unfinished-line', from, bytes: 99, start })),
      Buffer.byteLength,
    );
  expect(kept('client', '{"method":"tools/call","params":{"arguments":{"patient":"Ada",')).not.toContain(
    'Ada',
  );
  expect(kept('stderr', 'Ok to proceed?')).toContain('Ok to proceed?');
});
