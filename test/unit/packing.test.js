import { utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { CodeDates } from '../../electron/core/processes/code-files';
import { hasChanges, Packer, Unpacker } from '../../shared/common/packing';
import { test } from '../support/test.js';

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

test('code that was at rest is seen to change, and to gain a file', ({ box }) => {
  const entry = box.write('server/dist/index.js', '');
  const date = (path, secondsAgo) => utimesSync(path, 0, Date.now() / 1000 - secondsAgo);
  for (const path of [entry, dirname(entry), dirname(dirname(entry))]) date(path, 100);
  const code = new CodeDates();
  const stale = () => (code.begin(), code.changedSince(entry, Date.now() - 50_000)?.file);
  expect([stale(), stale()]).toEqual([undefined, undefined]);
  date(entry, 20);
  expect(stale()).toBe(entry);
  const added = box.write('server/dist/added.js', '');
  expect(stale()).toBe(added);
});
