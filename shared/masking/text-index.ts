/** Each text is filed under this many of its characters in a row. */
export const WINDOW = 5;
/** Each character shifts the hash by four bits, so after a window's length it has dropped out. */
const HASH_MASK = 2 ** (4 * WINDOW) - 1;
/** Characters that no encoder escapes. */
const UNESCAPED = /^[\w.-]+$/;
const WINDOWS_TRIED = 24;

interface Filed<Item> {
  item: Item;
  /** Where in its text the window begins. */
  offset: number;
  window: string;
}

const extend = (hash: number, code: number) => ((hash << 4) ^ (code & 0x7f)) & HASH_MASK;

function hashOf(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + WINDOW; at++) hash = extend(hash, text.charCodeAt(at));
  return hash;
}

/** Finds any number of texts in one pass. A regular expression would have to be compiled again for each new one. */
export class TextIndex<Item extends { text: string }> {
  readonly #buckets = new Map<number, Filed<Item>[]>();
  #isUsed?: Uint8Array;
  /** Whether JSON's escapes can hide a whole window of some text. */
  #isEscapable = false;

  add(item: Item): void {
    const { text } = item;
    const offsets = Array.from(
      { length: Math.min(WINDOWS_TRIED, text.length - WINDOW + 1) },
      (_, back) => text.length - WINDOW - back,
    );
    const unescaped = offsets.filter((at) => UNESCAPED.test(text.slice(at, at + WINDOW)));
    this.#isEscapable ||= unescaped.length === 0;
    // Tokens of one issuer share much, so the least crowded window is taken.
    const crowd = (at: number) => this.#buckets.get(hashOf(text, at))?.length ?? 0;
    const offset = (unescaped.length > 0 ? unescaped : offsets).reduce((a, b) =>
      crowd(b) < crowd(a) ? b : a,
    );
    const hash = hashOf(text, offset);
    const filed = { item, offset, window: text.slice(offset, offset + WINDOW) };
    this.#buckets.set(hash, [...(this.#buckets.get(hash) ?? []), filed]);
    (this.#isUsed ??= new Uint8Array(HASH_MASK + 1))[hash] = 1;
  }

  /** False means that none of the texts is in `text`, even if that is JSON with escapes in it. */
  mayOccurIn(text: string): boolean {
    if (this.#isEscapable && text.includes('\\')) return true;
    return this.#scan(text, ({ window }, at) => text.startsWith(window, at));
  }

  find(text: string): { item: Item; start: number }[] {
    const found: { item: Item; start: number }[] = [];
    // A text that repeats itself would otherwise be found again at each of its characters.
    const ends = new Map<Item, number>();
    this.#scan(text, ({ item, offset }, at) => {
      const start = at - offset;
      if (start < (ends.get(item) ?? 0) || !text.startsWith(item.text, start)) return false;
      found.push({ item, start });
      ends.set(item, start + item.text.length);
      return false;
    });
    return found;
  }

  /** Stops at the first window for which `isDone` says so. */
  #scan(text: string, isDone: (filed: Filed<Item>, at: number) => boolean): boolean {
    const isUsed = this.#isUsed;
    if (!isUsed) return false;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = extend(hash, text.charCodeAt(at));
      if (isUsed[hash] === 0) continue;
      for (const filed of this.#buckets.get(hash) ?? []) if (isDone(filed, at + 1 - WINDOW)) return true;
    }
    return false;
  }
}
