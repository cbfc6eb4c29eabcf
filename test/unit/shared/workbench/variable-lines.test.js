import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatVariableLines, parseVariableLines } from '../../../../shared/workbench/variable-lines';

test('variables read as from a .env file, and come back as they were shown', () => {
  expect(parseVariableLines('\ufeff# why\r\nexport A="b c"\r\n\r\nB=x=$y\r\nC=')).toEqual({
    A: 'b c',
    B: 'x=$y',
    C: '',
  });
  expect(() => parseVariableLines('A=1\nDEBUG')).toThrow('Line 2 is not NAME=value');
  expect(() => parseVariableLines('A=1\nA=2')).toThrow('A is set twice');
  const value = fc.string({ unit: fc.constantFrom('"', "'", ' ', '=', '#', 'é') });
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom('A', 'b_1'), value), (variables) => {
      expect(parseVariableLines(formatVariableLines(variables))).toEqual(variables);
    }),
  );
});
