import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { comparable, differingPaths, withoutMuted } from '../../../../shared/compare/results';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 5, numRuns: 500 });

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
