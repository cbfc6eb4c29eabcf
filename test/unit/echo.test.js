import fc from 'fast-check';
import { expect, test } from 'vitest';
import { structureOf } from '../../shared/echo/structure';

function valueOf({ type, value = null, items, keys, properties }) {
  if (type === 'array') return items.map(valueOf);
  return type === 'object' ? Object.fromEntries(keys.map((key) => [key, valueOf(properties[key])])) : value;
}

test('the structure of a value loses nothing of it', () => {
  fc.assert(
    fc.property(
      fc.json(),
      (text) => JSON.stringify(valueOf(structureOf(JSON.parse(text)))) === JSON.stringify(JSON.parse(text)),
    ),
  );
});

test('a value that was encoded twice is pointed out, with the type that was meant', () => {
  fc.assert(
    fc.property(fc.json(), (text) => structureOf(text).holdsJson === structureOf(JSON.parse(text)).type),
  );
  expect(structureOf('7 days').holdsJson).toBeUndefined();
});
