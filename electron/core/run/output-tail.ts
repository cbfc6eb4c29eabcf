const KEPT_BYTES = 16_384;

/** The end of a stream, kept at next to no cost in case it turns out to be an error. */
export class OutputTail {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;
  #isCut = false;

  readonly write = (chunk: Buffer): void => {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    while (this.#bytes - (this.#chunks[0]?.length ?? 0) >= KEPT_BYTES) {
      this.#bytes -= this.#chunks.shift()?.length ?? 0;
      this.#isCut = true;
    }
  };

  /** Whole lines only, since half a secret cannot be masked. */
  lines(): string[] {
    return Buffer.concat(this.#chunks)
      .toString()
      .split('\n')
      .slice(this.#isCut ? 1 : 0);
  }
}
