import { expect, test } from 'vitest';
import { JsonLayout, MEMBERS_STEP } from '../../../../renderer/common/json-lines';
import { nodeAt } from '../../../../shared/common/json-outline';

function linesOf(value, opened) {
  const json = JSON.stringify(value);
  const layout = new JsonLayout(json, nodeAt(json), 'result');
  return layout.lines(opened ?? layout.openAtFirst());
}

test('a small value opens whole, in order, with paths and levels', () => {
  expect(linesOf({ a: [1], b: 2 }).map(({ path, level }) => [path, level])).toEqual([
    ['result', 1],
    ['result.a', 2],
    ['result.a[0]', 3],
    ['result.b', 2],
  ]);
});

test('a closed value is one line with its count', () => {
  expect(linesOf({ a: 1, b: 2 }, new Map())).toMatchObject([{ count: 2, isOpen: false }]);
});

test('a long list ends with a line for the rest', () => {
  const lines = linesOf(Array(MEMBERS_STEP + 7).fill(0));
  expect(lines).toHaveLength(MEMBERS_STEP + 2);
  expect(lines.at(-1).left).toBe(7);
});
