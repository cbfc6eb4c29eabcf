import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatWords, splitWords } from '../../../../shared/servers/command-line';

test('arguments survive being shown in the form and saved again', () => {
  const word = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'a \'"\\$&#é\n;=*') }),
    fc.constantFrom('C:\\a b\\', '.\\x', '${V}'),
  );
  fc.assert(
    fc.property(fc.array(word), (words) => void expect(splitWords(formatWords(words))).toEqual(words)),
    { numRuns: 1000 },
  );
});
