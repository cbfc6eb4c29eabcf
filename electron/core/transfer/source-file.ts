import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import { MAX_MESSAGE_BYTES } from '../../../shared/session/journal';
import { MAX_IMPORT_BYTES } from '../../../shared/transfer/api';
import { isBlank, type Input, type SourceLine } from '../../../shared/transfer/format';
import { LineSplitter } from '../os/lines';
import { readBytes } from '../sessions/journal-reader';

const CHUNK_BYTES = 2 ** 18;
const SAMPLE_LINES = 2000;
const SAMPLE_CHARACTERS = 2 ** 22;
const BINARY_PROBE_BYTES = 128;
/** The largest message, and what a record or a log puts around it. */
const MAX_LINE_BYTES = MAX_MESSAGE_BYTES + 4096;

export function checkSize(name: string, bytes: number, maxBytes = MAX_IMPORT_BYTES): void {
  if (bytes > maxBytes)
    throw new DeckError('too-large', `${name} is over the limit of ${maxBytes / 2 ** 20} MiB`);
}

/** A text file as it was when it was opened, read a line at a time. */
export class SourceFile implements Input {
  readonly bytes: number;
  readonly modifiedAt: number;
  readonly sample: string[] = [];
  bytesRead = 0;
  /** Lines with bytes that are not UTF-8. */
  garbled = 0;

  constructor(
    readonly path: string,
    readonly name = basename(path),
    maxBytes?: number,
  ) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile())
      throw new DeckError('not-found', stats ? `${path} is not a regular file` : `There is no file ${path}`);
    checkSize(name, stats.size, maxBytes);
    this.bytes = stats.size;
    this.modifiedAt = Math.max(0, Math.round(stats.mtimeMs));
    if (readBytes(path, { offset: 0, length: BINARY_PROBE_BYTES }).includes(0))
      throw new DeckError('binary', `${name} is binary or UTF-16. Only UTF-8 text can be read`);
    let characters = 0;
    for (const { text } of this.lines) {
      if (!isBlank(text)) this.sample.push(text);
      characters += text.length + 1;
      if (this.sample.length === SAMPLE_LINES || characters > SAMPLE_CHARACTERS) break;
    }
    if (this.sample.length === 0) throw new DeckError('empty', `${name} is empty`);
  }

  get lines(): Iterable<SourceLine> {
    return this.#read();
  }

  *#read(): Iterable<SourceLine> {
    this.bytesRead = this.garbled = 0;
    // It drops a BOM, also where files were joined.
    const decoder = new TextDecoder();
    const found: Buffer[] = [];
    const splitter = new LineSplitter(
      {
        lines: (block) => found.push(block),
        cutLine: (start, bytes) =>
          found.push(Buffer.concat([start, Buffer.from(`… [cut from ${bytes} bytes]\n`)])),
      },
      MAX_LINE_BYTES,
    );
    for (let isAtEnd = false; !isAtEnd;) {
      const length = Math.min(CHUNK_BYTES, this.bytes - this.bytesRead);
      const chunk = readBytes(this.path, { offset: this.bytesRead, length });
      this.bytesRead += chunk.length;
      isAtEnd = chunk.length === 0;
      // Elsewhere a lone CR is white space or a progress bar.
      const lineEnd = isAtEnd && splitter.heldBytes === this.bytes ? /[\r\n]/ : /\r?\n/;
      splitter.push(isAtEnd && splitter.heldBytes > 0 ? Buffer.from('\n') : chunk);
      for (const block of found.splice(0)) {
        const isValid = isUtf8(block);
        for (const text of decoder.decode(block).split(lineEnd).slice(0, -1)) {
          const isGarbled = !isValid && text.includes('\ufffd');
          if (isGarbled) this.garbled++;
          yield isGarbled ? { text, notUtf8: true } : { text };
        }
      }
    }
  }
}
