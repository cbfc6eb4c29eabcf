import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { script } from './sandbox.js';

/** A server that answers every request, and sends `count` log notifications after the one named `flood`. */
export const flooder = (count = Infinity) =>
  script(`
    const { Readable } = require('node:stream');
    const line = (message) => JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n';
    const note = line({ method: 'notifications/message', params: { level: 'info', data: 'x'.repeat(900) } });
    async function* notes(id) {
      for (let sent = 0; sent < ${count}; sent += 20) {
        await new Promise((resolve) => setTimeout(resolve, 2));
        yield note.repeat(20);
      }
      yield line({ id, result: {} });
    }
    require('node:readline').createInterface({ input: process.stdin }).on('close', process.exit).on('line', (text) => {
      const { id, method } = JSON.parse(text);
      if (method === 'flood') Readable.from(notes(id)).pipe(process.stdout, { end: false });
      else if (id !== undefined) process.stdout.write(line({ id, result: { pid: process.pid } }));
    });`);

/** Every file under a folder, with its size. */
export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true }).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats?.isFile() ? { name, bytes: stats.size } : [];
  });
}

export const bytesUnder = (folder) => filesUnder(folder).reduce((total, { bytes }) => total + bytes, 0);

/** The names of the files that hold a text, in either of the encodings of our caches. */
export const filesHolding = (folder, text) =>
  filesUnder(folder)
    .map(({ name }) => name)
    .filter((name) =>
      ['utf8', 'utf16le'].some((as) => readFileSync(join(folder, name)).includes(text, 0, as)),
    );
