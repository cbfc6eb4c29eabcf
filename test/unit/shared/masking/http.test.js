import fc from 'fast-check';
import { expect, test } from 'vitest';
import { httpSecrets, maskUrl } from '../../../../shared/masking/http';

test("a URL's password and secret parameters are masked and learned, however they are encoded", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1, unit: 'grapheme' }), (secret) => {
      const encoded = encodeURIComponent(secret);
      const url = `https://me:${encoded}@example.test/a?page=2&api_key=${encoded}`;
      expect(maskUrl(url)).toBe('https://me:[masked]@example.test/a?page=2&api_key=[masked]');
      expect(httpSecrets({ url, headers: {} })).toContain(secret);
    }),
  );
});

test.for([
  ['${API_KEY}', '${API_KEY}'],
  ['{env:API_KEY}', '{env:API_KEY}'],
  ['$API_KEY', '$API_KEY'],
  ['$ecretWord', '[masked]'],
  ['{hunter2}', '[masked]'],
  ['${KEY:-hunter2}', '${KEY:-[masked]}'],
])("in a URL, only a variable's name is spared: %s", ([value, shown]) => {
  expect(maskUrl(`https://example.test/?token=${value}`)).toBe(`https://example.test/?token=${shown}`);
});
