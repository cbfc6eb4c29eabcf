import { DeckError } from '../common/errors';

/** A row's numbers. `answer…` are 0 without one; `parent`, `lastProgress` and `took` are stored plus one. */
export const FIELD = {
  offset: 0,
  length: 1,
  member: 2,
  answerOffset: 3,
  answerLength: 4,
  answerMember: 5,
  size: 6,
  method: 7,
  tool: 8,
  /** Kind and source in a byte, status in the next, then the HTTP status. */
  traits: 9,
  parent: 10,
  children: 11,
  lastProgress: 12,
  took: 13,
  answerSize: 14,
} as const;

type RowField = (typeof FIELD)[keyof typeof FIELD];

/** The last two slots are the time, as a double. */
const SLOTS = 18;
const CHUNK_BITS = 12;
const CHUNK_ROWS = 1 << CHUNK_BITS;
export const ROW_BYTES = SLOTS * 4;
export const CHUNK_BYTES = CHUNK_ROWS * ROW_BYTES;

interface Chunk {
  numbers: Uint32Array<ArrayBuffer>;
  times: Float64Array;
}

const chunkOver = (buffer: ArrayBuffer): Chunk => ({
  numbers: new Uint32Array(buffer),
  times: new Float64Array(buffer),
});

/** The chunks as they were last saved. */
export interface SavedRows {
  checksums: number[];
  load: (chunk: number) => ArrayBuffer;
}

/** Rows of a fixed width, in chunks that are loaded when first looked at, so that opening a saved index reads little. */
export class Rows {
  readonly #chunks: (Chunk | undefined)[] = [];
  readonly #changed = new Set<number>();

  constructor(
    public count = 0,
    public saved: SavedRows = { checksums: [], load: () => new ArrayBuffer(0) },
  ) {}

  get chunkCount(): number {
    return Math.ceil(this.count / CHUNK_ROWS);
  }

  get(row: number, field: RowField): number {
    return this.#chunk(row >> CHUNK_BITS).numbers[(row & (CHUNK_ROWS - 1)) * SLOTS + field] ?? 0;
  }

  time(row: number): number {
    return this.#chunk(row >> CHUNK_BITS).times[((row & (CHUNK_ROWS - 1)) + 1) * (SLOTS / 2) - 1] ?? 0;
  }

  set(row: number, field: RowField, value: number): void {
    this.#changed.add(row >> CHUNK_BITS);
    this.#chunk(row >> CHUNK_BITS).numbers[(row & (CHUNK_ROWS - 1)) * SLOTS + field] = value;
  }

  append(offset: number, time: number): number {
    if (offset >= 2 ** 32)
      throw new DeckError('too-large', 'The recording is over the limit of 4 GiB for traffic');
    const row = this.count++;
    const at = row >> CHUNK_BITS;
    const within = row & (CHUNK_ROWS - 1);
    let chunk = within === 0 ? undefined : this.#chunk(at);
    // Most sessions are small, so a first chunk grows to its size.
    if (!chunk || chunk.numbers.length <= within * SLOTS) {
      const rows = at > 0 ? CHUNK_ROWS : Math.min(CHUNK_ROWS, Math.max(64, within * 2));
      const grown = chunkOver(new ArrayBuffer(rows * ROW_BYTES));
      if (chunk) grown.numbers.set(chunk.numbers);
      chunk = this.#chunks[at] = grown;
    }
    chunk.numbers[within * SLOTS] = offset;
    chunk.times[(within + 1) * (SLOTS / 2) - 1] = time;
    this.#changed.add(at);
    return row;
  }

  /** Sets `has` for each of its rows with a line that `isFound`. No record lies at 0, where a missing answer does. */
  mark(has: Uint8Array, isFound: (offset: number) => boolean): void {
    for (let first = 0; first < has.length; first += CHUNK_ROWS) {
      const { numbers } = this.#chunk(first >> CHUNK_BITS);
      const end = Math.min(has.length, first + CHUNK_ROWS);
      for (let row = first, at = 0; row < end; row++, at += SLOTS)
        if (isFound(numbers[at + FIELD.offset] ?? 0) || isFound(numbers[at + FIELD.answerOffset] ?? 0))
          has[row] = 1;
    }
  }

  changedChunks(): [chunk: number, bytes: Uint8Array][] {
    return Array.from(this.#changed, (chunk) => {
      const rows = Math.min(CHUNK_ROWS, this.count - chunk * CHUNK_ROWS);
      return [chunk, new Uint8Array(this.#chunk(chunk).numbers.buffer, 0, rows * ROW_BYTES)];
    });
  }

  noteSaved(saved: SavedRows): void {
    this.saved = saved;
    this.#changed.clear();
  }

  /** Frees what can be loaded again. */
  release(): void {
    for (let at = 0; at < this.chunkCount - 1; at++) if (!this.#changed.has(at)) this.#chunks[at] = undefined;
  }

  #chunk(at: number): Chunk {
    return (this.#chunks[at] ??= chunkOver(this.saved.load(at)));
  }
}
