import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { alignCalls, timingsOf } from '../../../../shared/compare/calls';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 5, numRuns: 500 });

describe('aligning calls', () => {
  // Few keys and answers, so that repeats are the rule.
  const call = fc
    .record({ key: fc.constantFrom('a', 'b', 'c', 'd'), answer: fc.constantFrom('1', '2', '3') })
    .map((facts) => ({ ...facts, outcome: 'ok' }));
  const calls = fc.array(call, { maxLength: 25 });
  const copies = (list) => list.map((one) => ({ ...one }));
  const withShuffled = calls.chain((list) =>
    fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length }).map(copies)),
  );
  const differences = (before, after) =>
    alignCalls(before, after).filter(({ verdict }) => verdict !== 'same');

  test('every call is in one row, the first side keeps its order, and only like is paired', () => {
    check(calls, calls, (before, after) => {
      const rows = alignCalls(before, after);
      const places = (side, list) => rows.flatMap((row) => (row[side] ? list.indexOf(row[side]) : []));
      expect(places('before', before)).toEqual([...before.keys()]);
      expect(places('after', after).sort((a, b) => a - b)).toEqual([...after.keys()]);
      expect(rows.filter((row) => row.before && row.after && row.before.key !== row.after.key)).toEqual([]);
      const alone = rows.flatMap((row) => (row.after ? [] : row.before.key));
      expect(rows.filter((row) => !row.before && alone.includes(row.after.key))).toEqual([]);
    });
  });

  test('order makes no difference', () => {
    check(withShuffled, ([before, after]) => void expect(differences(before, after)).toEqual([]));
  });

  test('an inserted or dropped call is the only difference', () => {
    check(withShuffled, call, fc.nat(), ([before, after], extra, at) => {
      const longer = after.toSpliced(at % (after.length + 1), 0, extra);
      expect(differences(before, longer)).toMatchObject([{ verdict: 'only-after', after: extra }]);
      expect(differences(longer, before)).toMatchObject([{ verdict: 'only-before', before: extra }]);
    });
  });

  test('a new call is shown where it was made', () => {
    check(calls, fc.nat(), (before, seed) => {
      const at = seed % (before.length + 1);
      const rows = alignCalls(before, copies(before).toSpliced(at, 0, { key: 'new' }));
      expect(rows.findIndex(({ verdict }) => verdict === 'only-after')).toBe(at);
    });
  });

  test('one changed answer is the only difference', () => {
    check(withShuffled, fc.nat(), fc.constantFrom('ok', 'error'), ([before, after], at, outcome) => {
      fc.pre(after.length > 0);
      Object.assign(after[at % after.length], { answer: 'other', outcome });
      expect(differences(before, after)).toMatchObject([
        { verdict: outcome === 'ok' ? 'result' : 'outcome' },
      ]);
    });
  });

  test('timing is per tool, without calls that got no answer', () => {
    const took = (...times) => times.map((ms) => ({ label: 'a', took: ms }));
    expect(timingsOf(took(100, 9, 20, undefined), [])).toEqual([
      { label: 'a', sides: [{ calls: 3, p50: 20, p95: 100 }, undefined] },
    ]);
  });
});
