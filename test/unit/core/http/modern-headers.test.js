import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ModernHeaders } from '../../../../electron/core/http/modern-headers';
import { META, MODERN_VERSION } from '../../../../shared/protocol/messages';

test('any name survives the header that repeats it', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }), fc.constant('=?base64?a?=')),
      (name) => {
        const request = {
          method: 'prompts/get',
          params: { name, _meta: { [META.protocolVersion]: MODERN_VERSION } },
        };
        const value = new Headers(new ModernHeaders().of(request, () => '').sent).get('mcp-name');
        const [, encoded] = /^=\?base64\?(.*)\?=$/.exec(value) ?? [];
        expect(encoded === undefined ? value : Buffer.from(encoded, 'base64').toString()).toBe(name);
      },
    ),
  );
});
