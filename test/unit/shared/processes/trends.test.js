import { expect, test } from 'vitest';
import { TrendWatcher } from '../../../../shared/processes/trends';

test.for([
  ['idle', () => [0, 1e8], { spinning: false, growth: undefined }],
  ['spinning since a minute ago', (minute) => [Math.max(0, minute - 19) * 60, 1e8], { spinning: true }],
  ['busy long ago', (minute) => [Math.min(minute, 19) * 60, 1e8], { spinning: false }],
  ['leaking', (minute) => [0, 1e8 + minute * 1e7 + (minute % 2) * 5e7], { growth: { ms: 1_200_000 } }],
  ['a saw-tooth', (minute) => [0, 1e8 + (minute % 3) * 2e8], { growth: undefined }],
  ['one big step', (minute) => [0, minute < 10 ? 1e8 : 9e8], { growth: undefined }],
])('the trend of a server that is %s', ([, at, expected]) => {
  const watcher = new TrendWatcher(0);
  const trends = Array.from({ length: 41 }, (_, half) =>
    watcher.add({ time: half * 30_000, cpuSeconds: at(half / 2)[0], memoryBytes: at(half / 2)[1] }),
  );
  expect(trends.at(-1)).toMatchObject(expected);
});
