import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withBlanksMasked, withSecretsBlanked } from '../../../../shared/masking/config-text';
import { LineMasker } from '../../../../shared/masking/line-masker';
import { Masker } from '../../../../shared/masking/masker';
import * as forms from '../../../support/secret-forms.js';

const asResult = (text) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, result: { content: [{ type: 'text', text }] } });
const asCall = (args) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'run', arguments: args } });
const asSpawn = (args) => JSON.stringify({ type: 'spawn', command: 'server', args });

/** Each is a way in which a value reaches an output. It gives what was there and what is left. */
const inJson = (place, write) => (value) => [write(value), new Masker().json(write(value), place)];
const inConfig = (write) => (args) => [
  write(args),
  withBlanksMasked(withSecretsBlanked(write(args), new Masker())),
];
const TEXT_WAYS = {
  result: inJson('message', asResult),
  stderr(text) {
    const masker = new LineMasker(new Masker());
    const lines = text.split(/\r?\n/);
    return [lines.join('\n'), lines.map((line) => masker.next(line)).join('\n')];
  },
};
const DATA_WAYS = {
  call: inJson('message', asCall),
  'JSON in a result': inJson('message', (data) => asResult(JSON.stringify(data, null, 2))),
};
const ARGUMENT_WAYS = {
  listed: (args) => [args.join(' '), new Masker().args(args).join(' ')],
  recorded: inJson('report', asSpawn),
  'a JSON config': inConfig((args) => JSON.stringify({ command: 'server', args }, null, 2)),
  'a minified config': inConfig((args) => JSON.stringify({ command: 'server', args })),
};

const filled = (form, value) => JSON.parse(JSON.stringify(form).replaceAll('§', value));
const titled = (rows) => rows.map((row) => [JSON.stringify(row[0]), ...row]);

for (const [secrets, lookalikes, ways] of [
  [forms.TEXT_FORMS, forms.TEXT_LOOKALIKES, TEXT_WAYS],
  [forms.DATA_FORMS, forms.DATA_LOOKALIKES, DATA_WAYS],
  [forms.ARGUMENT_FORMS, forms.ARGUMENT_LOOKALIKES, ARGUMENT_WAYS],
]) {
  test.for(titled(secrets))('masks %s', ([, form, values]) => {
    const leaks = Object.entries(ways).flatMap(([way, pass]) =>
      values.flatMap((value) => {
        const [, left] = pass(filled(form, value));
        return left.includes(value.slice(0, 5)) || left.includes(value.slice(-5)) ? `${way}: ${left}` : [];
      }),
    );
    expect(leaks, leaks[0]).toEqual([]);
  });

  test.for(titled(lookalikes.map((one) => [one])))('leaves %s', ([, lookalike]) => {
    for (const pass of Object.values(ways)) {
      const [written, left] = pass(lookalike);
      expect(left, left).toBe(written);
    }
  });
}

test.for(titled(forms.TEXT_FORMS))('masking %s again changes nothing', ([, form, values]) => {
  for (const value of values) {
    const once = new Masker().text(filled(form, value));
    expect(new Masker().text(once)).toBe(once);
  }
});

test('masking twice is the same as once, whatever is known and whatever stands around', () => {
  const known = [forms.RANDOM, forms.SHORT, forms.WORD, 'db_password', 'SECRET_KEY', 'masked'];
  const secret = fc.constantFrom(
    ...forms.TEXT_FORMS.flatMap(([form, values]) => values.map((value) => filled(form, value))),
  );
  const lines = fc.array(fc.oneof(secret, fc.constantFrom(...forms.TEXT_LOOKALIKES)), { maxLength: 4 });
  fc.assert(
    fc.property(lines, fc.subarray(known), (chosen, values) => {
      const masker = new Masker();
      masker.learnValues(values);
      const once = masker.json(asResult(chosen.join('\n')), 'message');
      expect(masker.json(once, 'message')).toBe(once);
    }),
    { numRuns: 3000, seed: 1, examples: [[['password = var.db_password'], ['db_password']]] },
  );
});
