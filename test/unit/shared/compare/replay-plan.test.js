import { describe, expect, test } from 'vitest';
import { planCall } from '../../../../shared/compare/replay-plan';
import { readOnlyTools } from '../../../../shared/inventory/read-only';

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
