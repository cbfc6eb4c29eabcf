import fc from 'fast-check';
import { expect, test } from 'vitest';
import { structureOf } from '../../../../shared/echo/structure';

function valueOf({ type, value = null, length, items, keys, properties }) {
  if (type === 'string') return 'x'.repeat(length);
  if (type === 'array') return items.map(valueOf);
  return type === 'object' ? Object.fromEntries(keys.map((key) => [key, valueOf(properties[key])])) : value;
}

test('the structure of a value loses only the text of its strings', () => {
  const blanked = (_, part) => (typeof part === 'string' ? 'x'.repeat(part.length) : part);
  fc.assert(
    fc.property(fc.json(), (text) => {
      const value = JSON.parse(text);
      expect(JSON.stringify(valueOf(structureOf(value)))).toBe(JSON.stringify(value, blanked));
    }),
  );
});

test('a value that was encoded twice is pointed out, with the type that was meant', () => {
  fc.assert(
    fc.property(fc.json(), (text) => structureOf(text).holdsJson === structureOf(JSON.parse(text)).type),
  );
  expect(structureOf('7 days').holdsJson).toBeUndefined();
});
