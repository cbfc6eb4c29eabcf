import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { alignCalls, timingsOf } from '../../shared/compare/calls';
import { planCall } from '../../shared/compare/replay-plan';
import { readOnlyTools } from '../../shared/inventory/read-only';
import { comparable, differingPaths, withoutMuted } from '../../shared/compare/results';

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

describe('comparing results', () => {
  const asText = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
  const paths = (a, b, muted) => differingPaths(comparable(asText(a), muted), comparable(asText(b), muted));

  test('JSON inside text is compared by structure', () => {
    expect(paths({ a: 1, 'b/c': [1, 2] }, { 'b/c': [1, 3], a: 1 })).toEqual(['/content/0/text/b~1c/1']);
  });

  test('times and UUIDs are muted visibly, and other numbers are not', () => {
    const result = {
      note: 'At 2026-03-01T10:00:00.123Z by 123e4567-e89b-12d3-a456-426614174000',
      createdAt: 1_772_000_000,
      total: 1_772_000_000,
      isError: false,
      _meta: { trace: 1 },
    };
    expect(comparable(result)).toEqual({
      note: 'At ‹time› by ‹uuid›',
      createdAt: '‹time›',
      total: 1_772_000_000,
    });
  });

  test('odd keys count, and nesting past the limit is cut with a mark', () => {
    const [a, b] = [1, 2].map((n) => JSON.parse(`{"__proto__": ${n}}`));
    expect(paths(a, b)).toEqual(['/content/0/text/__proto__']);
    const text = '['.repeat(50_000) + ']'.repeat(50_000);
    expect(JSON.stringify(comparable({ text }))).toContain('nested deeper than 256 levels');
  });

  test('* mutes any one step', () => {
    const rows = (id, n) => ({ rows: [{ id, n }, { id }] });
    expect(paths(rows(1, 1), rows(2, 2), ['/content/0/text/rows/*/id'])).toEqual([
      '/content/0/text/rows/0/n',
    ]);
  });

  test('muting each path that differs leaves no difference, even where one side lacks it', () => {
    const leaf = fc.constantFrom(1, 2, 'x', null);
    const member = fc.oneof(
      leaf,
      fc.array(leaf, { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', '~/'), leaf),
    );
    const value = fc.dictionary(fc.constantFrom('a', 'b', 'c'), member);
    check(value, value, (a, b) => {
      const muted = paths(a, b);
      const [left, right] = [a, b].map((one) => JSON.stringify(comparable(asText(one), muted), withoutMuted));
      expect([paths(a, b, muted), left]).toEqual([[], right]);
    });
  });
});

describe('planning a replay', () => {
  const plan = (params, values = {}) =>
    planCall({ method: 'tools/call', params: { name: 'a', ...params } }, new Set(['a']), {
      allowed: [],
      values,
    });

  test('only a hint that is exactly true makes a tool read-only', () => {
    const tools = [true, 'true', false].map((readOnlyHint, at) => ({
      name: `t${at}`,
      annotations: { readOnlyHint },
    }));
    expect([...readOnlyTools([...tools, { name: 'bare' }, null])]).toEqual(['t0']);
  });

  test('a masked part is filled in at any depth, and the old progress token is dropped', () => {
    const params = { arguments: { headers: [{ auth: 'Bearer [masked]' }] }, _meta: { progressToken: 1 } };
    expect(plan(params)).toBe('Its auth was masked in the recording');
    expect(plan(params, { auth: '$&x' })).toEqual({
      name: 'a',
      arguments: { headers: [{ auth: 'Bearer $&x' }] },
    });
  });

  test('a value that could not be masked again is not sent', () => {
    const params = { arguments: { note: '[masked]' } };
    expect(plan(params, { note: 'short' })).toBe('The value for note needs 8 characters to be masked');
    expect(plan(params, { note: 'long enough' })).toMatchObject({ arguments: { note: 'long enough' } });
  });

  test('a step of a longer exchange is not sent alone', () => {
    expect(plan({ requestState: 'x' })).toBe('It is one step of a longer exchange');
  });
});
