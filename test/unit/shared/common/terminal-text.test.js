import { Writable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StderrForwarder } from '../../../../electron/core/relay/stderr-forwarder';
import { keepColourOnly } from '../../../../shared/common/terminal-text';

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

test('the console keeps colour, and nothing that clears, moves or links', () => {
  expect(keepColourOnly('\x1b[2J\x1bc\x1b[3A\x1b[31ma\x1b[0m\x1b]52;c;eA==\x07\x1b[?1049hb')).toBe(
    '\x1b[31ma\x1b[0mb',
  );
});
