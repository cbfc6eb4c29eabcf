import { expect, test } from 'vitest';
import { canonical } from '../../../../shared/compare/canonical';

test('the order of a set is made uniform, but the order of data is kept', () => {
  const isSame = (make) =>
    JSON.stringify(canonical(make(['a', 'b']))) === JSON.stringify(canonical(make(['b', 'a'])));
  expect(isSame((list) => ({ required: list, properties: { default: { enum: list } } }))).toBe(true);
  expect(isSame((list) => ({ default: { required: list } }))).toBe(false);
  expect(isSame((list) => ({ prefixItems: list }))).toBe(false);
  expect(canonical({ $schema: 'x', properties: { $schema: {} } })).toEqual({ properties: { $schema: {} } });
});
