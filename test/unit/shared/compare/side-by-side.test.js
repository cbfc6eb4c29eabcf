import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sideBySide } from '../../../../shared/compare/side-by-side';

const textOf = (rows, side) =>
  rows.flatMap((row) => row[side]?.map(({ text }) => text).join('') ?? []).join('\n');

test('each column of a side-by-side view is exactly its side', () => {
  const value = fc.dictionary(
    fc.constantFrom('a', 'b', 'c', 'd'),
    fc.oneof(fc.constantFrom(1, 'x y', 'x z', ['[', ',']), fc.jsonValue({ maxDepth: 2 })),
  );
  fc.assert(
    fc.property(value, value, (before, after) => {
      const { rows } = sideBySide(before, after);
      expect(JSON.stringify(JSON.parse(textOf(rows, 'left')))).toBe(JSON.stringify(before));
      expect(JSON.stringify(JSON.parse(textOf(rows, 'right')))).toBe(JSON.stringify(after));
      expect(rows.every(({ same }) => same)).toBe(JSON.stringify(before) === JSON.stringify(after));
    }),
    { numRuns: 400 },
  );
});

test('a changed field sits beside its old self with the changed word marked', () => {
  const { rows } = sideBySide({ b: 'keep this' }, { a: 1, b: 'keep that' });
  const marks = (side) => side?.flatMap(({ text, marked }) => (marked ? text : []));
  expect(rows.filter(({ same }) => !same).map(({ left, right }) => [marks(left), marks(right)])).toEqual([
    [undefined, []],
    [['this'], ['that']],
  ]);
  expect(sideBySide(Array(30_000).fill(1), [])).toEqual({ state: 'too-large' });
});
