import { expect, test } from 'vitest';
import { callPlots, pathsOf, usagePlots } from '../../../../../renderer/screens/charts/plots';

test('a line breaks at a gap, and a value with no neighbour is a dot', () => {
  expect(pathsOf([1, 0, undefined, 3], Number, Number)).toEqual({
    line: 'M0.0 1.0L1.0 0.0',
    dots: 'M3.0 3.0h0',
  });
});

test('counts are summed up by their total, and measurements by their peak', () => {
  const buckets = [
    { calls: 2, errors: 1, p50: 5, p95: 40 },
    { calls: 3, errors: 0 },
  ];
  expect(callPlots(buckets).map(({ summary }) => summary)).toEqual(['5 in all', '1 in all', 'peak 40 ms']);
  expect(usagePlots([undefined]).map(({ summary }) => summary)).toEqual(['no data', 'no data']);
});
