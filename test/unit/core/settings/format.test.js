import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rewriteSettings } from '../../../../electron/core/settings/format';
import { parseJsonc } from '../../../../shared/common/jsonc';

test('any change to the settings is saved exactly, and their opening comment stays', () => {
  const server = fc.record({
    command: fc.string(),
    args: fc.array(fc.string()),
    env: fc.dictionary(fc.constantFrom('A', 'toString'), fc.string()),
  });
  const settings = fc.record({
    servers: fc.dictionary(fc.constantFrom('a', 'b.c', 'constructor', 'é', '1'), server),
  });
  fc.assert(
    fc.property(settings, settings, fc.constantFrom(undefined, 2, '\t'), (before, after, indent) => {
      const text = rewriteSettings(`// mine\n${JSON.stringify(before, null, indent)}`, after);
      expect(JSON.parse(text.replace('// mine', ''))).toEqual(JSON.parse(JSON.stringify(after)));
      expect(text.startsWith('// mine\n') && parseJsonc(text)).toBeTruthy();
    }),
    { numRuns: 300 },
  );
});
