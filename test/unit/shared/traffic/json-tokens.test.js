import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonTokens } from '../../../../shared/traffic/json-tokens';

test('JSON is shown as JSON.stringify would indent it, with large integers intact', () => {
  const shown = (json) =>
    jsonTokens(json)
      .map(({ text }) => text)
      .join('');
  fc.assert(
    fc.property(fc.jsonValue(), (value) => shown(JSON.stringify(value)) === JSON.stringify(value, null, 2)),
  );
  expect(shown('[9007199254740993]')).toContain('9007199254740993');
});
