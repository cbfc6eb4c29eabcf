import { base64Forms, escapedForms, fromBase64, toBase64 } from './encodings';
import { MASK, mentionsSecret } from './names';
import { TextIndex, WINDOW } from './text-index';
import { percentDecoded } from './urls';
import { isHarmless, isReference, isWord, isWords, looksRandom, withoutScheme, type Span } from './values';

/** Beyond this many, further values are masked where they stand but are not looked for elsewhere. */
const MAX_VALUES = 20_000;
const MAX_VALUE_LENGTH = 4096;
/** The first and the latest this many long values are also looked for in pieces. */
const FOLDED_VALUES = 32;
const MIN_PIECE_LENGTH = 6;

/** What may stand between a secret's name and a word that is known to be its value. */
const WORD_AFTER_NAME =
  /(?<!\w-)(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|key|pin|otp)\b(?:\W|\[[\w=]{1,20}\]|\b(?:is|was|fill|type|pressSequentially)\b){1,24}(?=([\p{L}\d][\p{L}\p{M}\d_-]{0,40}))/dgiu;
const PART_OF_WORD = /[\p{L}\d]/u;
const BASE64 = /[\w+/=-]/;

/**
 * How sure a match is. Nothing else looks like a `random` value. An `odd` one, such as `hunter2`, counts only as a
 * word of its own, and never in an inventory. A `word` counts only straight after a secret's name.
 */
export type Distinctness = 'random' | 'odd' | 'word';

export type KnownSecret = [value: string, distinctness: Distinctness];

interface Form {
  text: string;
  distinctness: Distinctness;
  isBase64?: boolean;
}

function distinctnessOf(value: string): Distinctness {
  if (looksRandom(value) || (value.length >= 24 && !isWords(value) && !/\s|:\/\//.test(value)))
    return 'random';
  if (value.length < WINDOW || isWord(value) || isHarmless(value) || /^\d{1,7}$/.test(value)) return 'word';
  const isPhrase = value.length >= 12 || mentionsSecret(value);
  return isWords(value) && (!isPhrase || /^[\w.-]+\.[a-z]{2,4}$/.test(value)) ? 'word' : 'odd';
}

/** The secrets within a secret: a header's credential, a login's password, each cookie and each line. */
function partsOf(value: string): string[] {
  const credential = withoutScheme(value.trim());
  const decoded = fromBase64(credential) ?? '';
  const password = /^[\w.@-]*:(?!\/\/)(.+)$/.exec(decoded || credential)?.[1] ?? '';
  const pairs = Array.from(value.matchAll(/(?:^|; ?)([\w.-]+)=([^;=][^;]*)/g), ([, name = '', own = '']) =>
    /^(path|domain|expires|max-age|samesite)$/i.test(name) ? '' : own,
  );
  const lines = value.split(/\r?\n|\\n/).filter((line) => looksRandom(line.trim()));
  return [
    credential,
    percentDecoded(credential),
    decoded,
    password,
    ...pairs,
    ...lines.map((line) => line.trim()),
  ];
}

const sharedLength = (text: string, at: number, value: string, from: number) => {
  let length = 0;
  while (from + length < value.length && text[at + length] === value[from + length]) length++;
  return length;
};

/** The pieces of a value that a logger folded over lines, or that the end of the text cut off. */
function findPieces(text: string, value: string): Span[] {
  const spans: Span[] = [];
  const head = value.slice(0, MIN_PIECE_LENGTH);
  for (let start = text.indexOf(head); start !== -1; start = text.indexOf(head, start + head.length)) {
    let found = sharedLength(text, start, value, 0);
    let end = start + found;
    if (found === value.length || !/^(?:$|[\s│…])/.test(text.slice(end, end + 1))) continue;
    const pieces = [{ start, end }];
    while (found < value.length) {
      const gap = /^.{0,300}\r?\n[\s│|]{0,300}/.exec(text.slice(end, end + 600))?.[0].length ?? 0;
      const length = gap && sharedLength(text, end + gap, value, found);
      if (
        length === 0 ||
        (found + length < value.length && PART_OF_WORD.test(text.charAt(end + gap + length)))
      )
        break;
      pieces.push({ start: end + gap, end: (end += gap + length) });
      found += length;
    }
    // An issuer's prefix on its own is no part of the secret.
    if (pieces.length > 1 || !isWords(value.slice(0, found))) spans.push(...pieces);
  }
  const tail = value.slice(-2 * MIN_PIECE_LENGTH);
  for (let at = text.indexOf(tail); at !== -1; at = text.indexOf(tail, at + tail.length)) {
    const end = at + tail.length;
    let start = at;
    while (end - start < value.length && text[start - 1] === value[value.length - 1 - (end - start)]) start--;
    if (!isWords(text.slice(start, end))) spans.push({ start, end });
  }
  return spans;
}

/** Values that have been masked once, and are looked for wherever else they turn up. */
export class KnownSecrets {
  readonly #values = new Map<string, Distinctness>();
  readonly #index = new TextIndex<Form>();
  readonly #long: string[] = [];
  #hasWords = false;

  get size(): number {
    return this.#values.size;
  }

  /** In the order that they were learned. */
  list(): KnownSecret[] {
    return [...this.#values];
  }

  distinctnessOf(value: string): Distinctness | undefined {
    return this.#values.get(value);
  }

  learn(value: string): void {
    if (this.#values.has(value) || this.size >= MAX_VALUES) return;
    for (const part of partsOf(value.slice(0, 4 * MAX_VALUE_LENGTH))) this.add([part, distinctnessOf(part)]);
  }

  /** For a value that the user wants masked, even if it is a word. */
  insistOn(value: string): void {
    this.learn(value);
    if (value.length >= WINDOW && this.#values.get(value) !== 'random') {
      this.#values.delete(value);
      this.add([value, distinctnessOf(value) === 'random' ? 'random' : 'odd']);
    }
  }

  add([value, distinctness]: KnownSecret): void {
    if (
      this.#values.has(value) ||
      isReference(value) ||
      value.includes(MASK) ||
      value.length > MAX_VALUE_LENGTH
    )
      return;
    this.#values.set(value, distinctness);
    this.#hasWords ||= distinctness === 'word';
    if (distinctness === 'word') {
      if (value.length > WINDOW) this.#index.add({ text: toBase64(value), distinctness: 'odd' });
      return;
    }
    for (const text of new Set(escapedForms(value))) this.#index.add({ text, distinctness });
    for (const text of new Set(base64Forms(value))) this.#index.add({ text, distinctness, isBase64: true });
    if (distinctness !== 'random') return;
    this.#long.push(value);
    if (this.#long.length > 2 * FOLDED_VALUES) this.#long.splice(FOLDED_VALUES, 1);
  }

  /** False means that no value is in the text, be it plain or JSON. Words are not looked for: their name is a hint. */
  mayOccurIn(text: string): boolean {
    return (
      this.#index.mayOccurIn(text) ||
      this.#long.some((value) => text.includes(value.slice(0, MIN_PIECE_LENGTH)))
    );
  }

  /** Only the values that nothing else looks like. */
  findRandom(text: string): Span[] {
    return this.#findForms(text, true);
  }

  find(text: string): Span[] {
    const words = this.#hasWords ? [...text.matchAll(WORD_AFTER_NAME)] : [];
    return [
      this.#findForms(text, false),
      this.#long.flatMap((value) => findPieces(text, value)),
      words.flatMap(({ 1: word = '', indices }) => {
        const [start = 0, end = 0] = indices?.[1] ?? [];
        return this.#values.has(word) && !text.startsWith(MASK, start - 1) ? { start, end } : [];
      }),
    ].flat();
  }

  #findForms(text: string, isRandomOnly: boolean): Span[] {
    let base64End = 0;
    return this.#index.find(text).flatMap(({ item: { text: form, distinctness, isBase64 }, start }) => {
      let end = start + form.length;
      if (isRandomOnly && distinctness !== 'random') return [];
      if (isBase64) {
        if (start < base64End) return [];
        // The characters around it hold bits of the value too.
        while (/[\w+/-]/.test(text.charAt(start - 1))) start--;
        while (BASE64.test(text.charAt(end))) end++;
        base64End = end;
      }
      const isJoined = (outer: number, inner: number) =>
        PART_OF_WORD.test(text.charAt(outer)) && PART_OF_WORD.test(text.charAt(inner));
      const followsEscape = /(?:\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}m)$/.test(
        text.slice(Math.max(0, start - 14), start),
      );
      const isWithinWord = (isJoined(start - 1, start) && !followsEscape) || isJoined(end, end - 1);
      return distinctness === 'odd' && isWithinWord && form.length < 12 ? [] : { start, end };
    });
  }
}
