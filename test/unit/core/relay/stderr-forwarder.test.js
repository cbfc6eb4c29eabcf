import { Writable } from 'node:stream';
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
