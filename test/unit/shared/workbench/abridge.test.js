import fc from 'fast-check';
import { expect, test } from 'vitest';
import { measure } from '../../../../electron/core/workbench/measure';
import { stepsOf, valueAt } from '../../../../shared/common/json';
import { abridge } from '../../../../shared/workbench/abridge';

test('a small value is whole', () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      const { json, cuts } = abridge(JSON.parse(text));
      expect([JSON.parse(json), cuts]).toEqual([JSON.parse(JSON.stringify(JSON.parse(text))), []]);
    }),
  );
});

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

test.for([
  ['one long text', { content: [{ text: 'x'.repeat(2e7), type: 'text' }] }],
  ['many numbers', { rows: many(2e6, Number) }],
  ['many fields', Object.fromEntries(many(5e5, (at) => [`key${at}`, null]))],
  ['many long texts', { content: many(100, () => ({ text: 'x'.repeat(3e5), type: 'text' })) }],
  ['one long name', { ['k'.repeat(2e7)]: 1 }],
])('%s is cut to a few megabytes, and each cut says how much there was', async ([, value]) => {
  const { json, cuts } = abridge(value);
  expect(json.length).toBeLessThan(2.5e6);
  expect(cuts.length).toBeGreaterThan(0);
  for (const { pointer, length } of cuts) {
    const whole = valueAt(value, stepsOf(pointer));
    expect(whole.length ?? Object.keys(whole).length).toBe(length);
  }
  expect(JSON.parse(json).content?.every(({ type }) => type === 'text')).not.toBe(false);
  expect((await measure(value)).bytes / JSON.stringify(value).length).toBeCloseTo(1, 1);
});
