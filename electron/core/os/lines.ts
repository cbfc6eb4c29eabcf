const NEWLINE = 0x0a;
/** How much is kept of a line that is over the limit. */
const CUT_LINE_BYTES = 4096;

export interface LineSink {
  /** One or more whole lines, each with its newline. */
  lines(block: Buffer): void;
  cutLine?(start: Buffer, bytes: number, end: Buffer): void;
}

/** Finds whole lines in a stream of chunks. A long line costs one copy, however many chunks it spans. */
export class LineSplitter {
  #held: Buffer[] = [];
  #cutEnd = Buffer.alloc(0);
  /** The size of the line that has not ended yet. */
  heldBytes = 0;

  constructor(
    readonly sink: LineSink,
    readonly maxLineBytes = Infinity,
  ) {}

  push(chunk: Buffer): void {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end === 0) return this.#hold(chunk);
    let start = 0;
    if (this.heldBytes > 0) {
      start = chunk.indexOf(NEWLINE) + 1;
      this.#hold(chunk.subarray(0, start));
      const { line, bytes } = this.takeHeld();
      if (line.length < bytes) this.sink.cutLine?.(line, bytes, this.#cutEnd);
      else this.sink.lines(line);
    }
    if (start < end) this.sink.lines(chunk.subarray(start, end));
    if (end < chunk.length) this.#hold(chunk.subarray(end));
  }

  peekHeld(bytes: number): Buffer {
    return Buffer.concat(this.#held, Math.min(bytes, this.heldBytes));
  }

  /** `line` is shorter than `bytes` if the line was over the limit. */
  takeHeld(): { line: Buffer; bytes: number } {
    const held = { line: Buffer.concat(this.#held), bytes: this.heldBytes };
    this.#held = [];
    this.heldBytes = 0;
    return held;
  }

  #hold(part: Buffer): void {
    const wasWithinLimit = this.heldBytes <= this.maxLineBytes;
    this.heldBytes += part.length;
    if (this.heldBytes > this.maxLineBytes)
      this.#cutEnd = Buffer.concat([this.#cutEnd, part.subarray(-CUT_LINE_BYTES)]).subarray(-CUT_LINE_BYTES);
    if (!wasWithinLimit) return;
    this.#held.push(part);
    if (this.heldBytes > this.maxLineBytes)
      this.#held = [this.peekHeld(Math.min(CUT_LINE_BYTES, this.maxLineBytes))];
  }
}

/** A listener for chunks that calls `onLine` with each line as text, and `cutLine` in place of one over the limit. */
export function eachLine(
  onLine: (line: string) => void,
  maxLineBytes?: number,
  cutLine?: () => void,
): (chunk: Buffer) => void {
  const lines = (block: Buffer) => {
    for (const line of block.toString('utf8', 0, block.length - 1).split('\n')) onLine(line);
  };
  const splitter = new LineSplitter({ lines, cutLine }, maxLineBytes);
  return (chunk) => splitter.push(chunk);
}
