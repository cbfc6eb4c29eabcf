import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Packer, Unpacker, hasChanges } from '../../../../shared/common/packing';

test('packed lists arrive whole and in order, and what has not changed stays the same object', () => {
  const list = fc.uniqueArray(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.record({ value: fc.nat(1) })), {
    selector: ([key]) => key,
  });
  fc.assert(
    fc.property(fc.array(list), (lists) => {
      const [packer, unpacker] = [new Packer(), new Unpacker()];
      let before = new Map();
      for (const items of lists) {
        const packed = packer.pack(items);
        const after = unpacker.unpack(structuredClone(packed));
        expect([...after]).toEqual(items);
        const isSame = ([key, { value }]) => before.get(key)?.value === value;
        for (const [key] of items.filter(isSame)) expect(after.get(key)).toBe(before.get(key));
        expect(hasChanges(packed)).toBe(!items.every(isSame));
        before = after;
      }
    }),
  );
});
