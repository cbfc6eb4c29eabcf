import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseInSlices } from '../../../../electron/core/connection/sliced-json';
import { tryParseExact } from '../../../../shared/common/exact-json';

const sliceLength = fc.integer({ min: 0, max: 30 });

async function expectSameAsWhole(text, length) {
  const [sliced, whole] = [await parseInSlices(text, length), tryParseExact(text)];
  expect(sliced).toEqual(whole);
  // The order of keys too.
  if (!/\d{16}/.test(text)) expect(JSON.stringify(sliced)).toBe(JSON.stringify(whole));
}

test('any JSON reads as it does in one piece', () =>
  fc.assert(
    fc.asyncProperty(fc.jsonValue({ depthSize: 'medium' }), fc.nat(2), sliceLength, (value, indent, length) =>
      expectSameAsWhole(JSON.stringify([value, { value }], null, indent), length),
    ),
  ));

test('text with one character put in or taken out is refused exactly when it is no JSON', async () => {
  const text = '{"a":[1,[2,{"b":"],\\""},[]],{}], "c":{"d":[3,4],"e":null}}';
  for (let at = 0; at <= text.length; at++)
    for (const rest of [...'[]{},:" 1'].map((char) => char + text.slice(at)).concat(text.slice(at + 1)))
      for (const length of [0, 4, 12]) await expectSameAsWhole(text.slice(0, at) + rest, length);
});

test.for([
  '{"a":[1,2],"b":0,"a":[3,4]}',
  '{"a":1,"__proto__":{"b":1,"c":2},"2":0,"1":[1,2]}',
  '[12345678901234567890,{"id":-12345678901234567890,"n":1}]',
  '{[1,2]:3}',
  '[[1,2][3,4]]',
  '[1,2],[3,4]',
  '[1,2,\u00a0]',
  ' "a, b" ',
])('%s reads as it does in one piece', (text) => expectSameAsWhole(text, 0));

test('the event loop runs while a long text is parsed, however deep it is', async () => {
  const rows = JSON.stringify(Array.from({ length: 2e5 }, (_, id) => ({ id })));
  let [turns, timer] = [0, undefined];
  const count = () => (timer = setImmediate(count, turns++));
  count();
  const parsed = await parseInSlices(`${'['.repeat(20_000)}${rows}${']'.repeat(20_000)}`);
  clearImmediate(timer);
  let inner = parsed;
  while (inner.length === 1) [inner] = inner;
  expect(JSON.stringify(inner) === rows).toBe(true);
  expect(turns).toBeGreaterThan(4);
});
