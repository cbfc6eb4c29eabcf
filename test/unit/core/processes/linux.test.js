import { expect, test } from 'vitest';
import { parseStat } from '../../../../electron/core/processes/linux';

test('a Linux stat line, with brackets in the name', () => {
  const line = (state) =>
    `42 (a) (b c) ${state} 7 40 40 0 -1 4194304 1 0 0 0 150 50 0 0 20 0 11 0 9000 123456 250 18446744073709551615 1`;
  expect(parseStat(line('S'), 4096, 1000)).toEqual({
    pid: 42,
    parent: 7,
    group: 40,
    name: 'a) (b c',
    cpuSeconds: 2,
    memoryBytes: 1_024_000,
    startKey: 9000,
    startedAt: 91_000,
  });
  expect(parseStat(line('Z'), 4096, 0)).toBeUndefined();
});
