import { expect, test } from 'vitest';
import { host } from '../../page.svelte.js';
import { hexDump, readPart, withEscapes } from '../../../../../renderer/screens/traffic/parts';

test('the rest of a part is fetched in pieces, until it ends or runs dry', async () => {
  host.trafficText = (_session, _index, _which, offset) => 'abcdefg'.slice(offset, offset + 2);
  const read = (length, wanted) => readPart({ session: 's', index: 0 }, 0, { text: 'ab', length }, wanted);
  expect([await read(7), await read(7, 3), await read(99)]).toEqual(['abcdefg', 'abcd', 'abcdefg']);
});

test('invisible characters are spelled out', () => {
  expect(withEscapes('\ufeff{}\r\n')).toBe('\\ufeff{}\\r\\n');
});

test('a hex dump has eight bytes a line', () => {
  expect(hexDump('abcdefghé').split('\n')).toEqual([
    '0000  61 62 63 64 65 66 67 68  abcdefgh',
    `0008  ${'c3 a9'.padEnd(24)} ..`,
  ]);
});
