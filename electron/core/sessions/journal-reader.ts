import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  parseHeader,
  parseRecord,
  type JournalHeader,
  type Part,
  type Place,
} from '../../../shared/session/journal';
import type { ReadPart } from '../../../shared/session/parts';
import { LineSplitter } from '../os/lines';
import { coalesced } from '../os/timing';

const CHUNK_BYTES = 2 ** 20;
const MAX_HEADER_BYTES = 4096;

export function readBytes(file: string, { offset, length }: Place): Buffer {
  const fd = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(fd, buffer, 0, length, offset));
  } finally {
    closeSync(fd);
  }
}

export function readPart(file: string, part: Part): ReadPart {
  const line = readBytes(file, part).toString();
  return { record: parseRecord(line), line, bytes: part.length, member: part.member };
}

export function readHeader(file: string): JournalHeader | undefined {
  try {
    return parseHeader(
      readBytes(file, { offset: 0, length: MAX_HEADER_BYTES }).toString().split('\n', 1)[0] ?? '',
    );
  } catch {
    return undefined;
  }
}

/** Follows a journal as it grows. A last line that is not whole yet waits for its end. */
export class JournalTail {
  header?: JournalHeader;
  /** Where the next whole line starts. */
  offset = 0;
  /** The file's size when last looked at. */
  bytes = 0;
  #closed = false;
  readonly #splitter = new LineSplitter({ lines: (block) => this.#takeLines(block) });

  constructor(
    readonly file: string,
    readonly onRecord: (line: string, place: Place) => void,
    /** Awaited after each chunk, so that other work goes on and a slow consumer can hold us back. */
    readonly betweenChunks: () => Promise<unknown> = nextTurn,
  ) {}

  /** The share of the file that has been read. */
  get progress(): number {
    return this.bytes === 0 ? 1 : Math.min(1, this.#readTo / this.bytes);
  }

  /** Whether the file holds more than has been read, or has gone. */
  get isBehind(): boolean {
    return statSync(this.file, { throwIfNoEntry: false })?.size !== this.#readTo;
  }

  get #readTo(): number {
    return this.offset + this.#splitter.heldBytes;
  }

  readonly catchUp = coalesced(async () => {
    this.bytes = statSync(this.file).size;
    while (!this.#closed && this.#readTo < this.bytes) {
      const chunk = readBytes(this.file, {
        offset: this.#readTo,
        length: Math.min(CHUNK_BYTES, this.bytes - this.#readTo),
      });
      if (chunk.length === 0) return;
      this.#splitter.push(chunk);
      await this.betweenChunks();
    }
  });

  close(): void {
    this.#closed = true;
  }

  #takeLines(block: Buffer): void {
    for (let start = 0, end; (end = block.indexOf(0x0a, start)) !== -1; start = end + 1) {
      const line = block.toString('utf8', start, end);
      if (this.header) this.onRecord(line, { offset: this.offset, length: end - start });
      else this.header = parseHeader(line);
      this.offset += end + 1 - start;
    }
  }
}
