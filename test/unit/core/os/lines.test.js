import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from '../../../../electron/core/os/lines';

const splitAt = (bytes, cuts) =>
  [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length].flatMap(
    (end, index, all) => (index > 0 && end > all[index - 1] ? [bytes.subarray(all[index - 1], end)] : []),
  );

test('lines are the same however the bytes are split', () => {
  const bytes = fc.array(fc.constantFrom(10, 13, 65, 0xc3, 0xa9, 0)).map(Buffer.from);
  fc.assert(
    fc.property(bytes, fc.array(fc.nat()), (input, cuts) => {
      const blocks = [];
      const splitter = new LineSplitter({ lines: (block) => blocks.push(block) });
      splitAt(input, cuts).forEach((chunk) => splitter.push(chunk));
      const { line } = splitter.takeHeld();
      expect(blocks.every((block) => block.at(-1) === 10) && !line.includes(10)).toBe(true);
      expect(Buffer.concat([...blocks, line])).toEqual(input);
    }),
    { numRuns: 500 },
  );
});
