import { Writable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_QUEUED_BYTES, StderrForwarder } from '../../../../electron/core/relay/stderr-forwarder';

function forwarder(delay = (done) => done()) {
  const chunks = [];
  const output = new Writable({
    write: (chunk, _, done) => {
      chunks.push(chunk);
      delay(done);
    },
  });
  const stderr = new StderrForwarder(output);
  const { write, end } = stderr.source(true);
  const finish = () => {
    end();
    return stderr.finish();
  };
  return { write, finish, text: () => Buffer.concat(chunks).toString() };
}

test('a slow reader loses the middle, is told so, and gets the last words', async () => {
  const stderr = forwarder(setImmediate);
  const lines = Math.ceil(MAX_QUEUED_BYTES / 500);
  for (let line = 0; line < lines; line++) stderr.write(Buffer.alloc(1000, 'x'));
  stderr.write(Buffer.from('last words'));
  await stderr.finish();
  const [, dropped] = /\n\[mcpdeck: (\d+) bytes.*\]\n/.exec(stderr.text());
  expect(stderr.text().replace(/\n.*\n/, '')).toHaveLength(lines * 1000 + 10 - dropped);
  expect(stderr.text().endsWith('last words')).toBe(true);
});

test("a terminal's output becomes the same plain text however it is split", async () => {
  const pieces = {
    '\x1b[1;31m': '',
    '\x1b]8;;http://a.test\x1b\\': '',
    '\r\n': '\n',
    'ě✜': 'ě✜',
    word: 'word',
  };
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...Object.keys(pieces))),
      fc.integer({ min: 1, max: 9 }),
      async (parts, size) => {
        const stderr = forwarder();
        const bytes = Buffer.from(parts.join(''));
        for (let at = 0; at < bytes.length; at += size) stderr.write(bytes.subarray(at, at + size));
        await stderr.finish();
        expect(stderr.text()).toBe(parts.map((part) => pieces[part]).join(''));
      },
    ),
    { numRuns: 300 },
  );
});
