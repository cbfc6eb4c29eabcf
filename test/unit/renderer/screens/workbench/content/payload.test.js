import { expect, test } from 'vitest';
import { host } from '../../../page.svelte.js';
import { bytesOf, fileName, payloadOf } from '../../../../../../renderer/screens/workbench/content/payload';

test('an embedded resource that was cut says where its rest is', () => {
  const block = { type: 'resource', resource: { blob: 'AAAA', mimeType: 'Image/PNG; x=1' } };
  const pointer = '/content/0/resource/blob';
  expect(payloadOf(block, { id: 'e', cuts: [{ pointer, length: 99 }] }, '/content/0')).toEqual({
    start: 'AAAA',
    length: 99,
    source: { id: 'e', pointer },
    isBase64: true,
    mimeType: 'image/png',
  });
});

test.each([
  ['a😀b😀', false],
  [Buffer.from('a😀b😀').toString('base64'), true],
])('%s survives being cut anywhere', async (whole, isBase64) => {
  host.answerText = (_id, _pointer, offset) => ({ text: whole[offset], length: whole.length });
  const bytes = await bytesOf({ source: { id: 'e', pointer: '' }, isBase64 });
  expect(await bytes.text()).toBe('a😀b😀');
});

test.each([
  ['file:///a/notes.txt?v=1', 'text/markdown', 'notes.txt'],
  ['db://x/a\\b c', 'image/svg+xml', 'a_b_c.svg'],
  [undefined, 'audio/mpeg', 'content.mp3'],
])('%s of type %s is saved as %s', (uri, mimeType, name) => {
  expect(fileName({ uri, mimeType })).toBe(name);
});
