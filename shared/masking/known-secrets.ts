import { detached } from '../common/detached';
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
/** A value this long does not turn up by chance within a word. */
const LONG = 12;

/** What may stand between a secret's name and a word that is known to be its value. */
const WORD_AFTER_NAME =
  /(?<!\w-)(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|key|pin|otp)\b(?:\W|\[[\w=]{1,20}\]|\b(?:is|was|fill|type|pressSequentially)\b){1,24}(?=([\p{L}\d][\p{L}\p{M}\d_-]{0,40}))/dgiu;
const PART_OF_WORD = /[\p{L}\d]/u;
const FILE_OR_HOST = /^[\w.-]+\.[a-z]{2,4}$/;
const ESCAPE_AT_END = /(?:\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}m)$/;
/** What stands between two pieces of a folded value: the rest of a line, and the next one's margin. */
const FOLD = /^.{0,300}\r?\n[\s│|]{0,300}/;
/** `user:password`, or `user/password` as Neo4j has it. */
const LOGIN = /^(?:[\w.@-]*:(?!\/\/)|[a-z][a-z\d_]{2,19}\/)(.+)$/;
const BASE64 = /[\w+/=-]/;

/**
 * How sure a match is, which decides where a value is looked for.
 *
 * - `random`: nothing else looks like it, so it counts anywhere.
 * - `odd`, with letters and a digit or a symbol, such as `hunter2`: anywhere but in a schema. A short one must be a word of its own.
 * - `phrase`, such as `orders-database` or a long number: likewise, but never in an inventory.
 * - `word`: only straight after a secret's name.
 */
export type Distinctness = 'random' | 'odd' | 'phrase' | 'word';

const RANKS: Record<Distinctness, number> = { word: 0, phrase: 1, odd: 2, random: 3 };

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
  if (!isWords(value)) return /\p{L}/u.test(value) && /[^\p{L}\p{M}\s_./-]/u.test(value) ? 'odd' : 'phrase';
  if (FILE_OR_HOST.test(value)) return 'word';
  return value.length >= LONG || mentionsSecret(value) ? 'phrase' : 'word';
}

/** The secrets within a secret: a header's credential, a login's password, each key of a list, each cookie and each line. */
function partsOf(value: string): string[] {
  const credential = withoutScheme(value.trim());
  const decoded = fromBase64(credential) ?? '';
  const password = LOGIN.exec(decoded || credential)?.[1] ?? '';
  const pairs = Array.from(value.matchAll(/(?:^|; ?)([\w.-]+)=([^;=][^;]*)/g), ([, name = '', own = '']) =>
    /^(path|domain|expires|max-age|samesite)$/i.test(name) ? '' : own,
  );
  const listed = credential.split(/[,;] ?/);
  const isList = listed.every((one) => /^[\w+/.~-]{6,}=*$/.test(one));
  const lines = value.split(/\r?\n|\\n/).filter((line) => looksRandom(line.trim()));
  return [
    credential,
    percentDecoded(credential),
    decoded,
    password,
    ...pairs,
    ...(isList ? listed : []),
    ...lines.map((line) => line.trim()),
  ];
}

function isWithinWord(text: string, start: number, end: number): boolean {
  const isJoined = (at: number) =>
    PART_OF_WORD.test(text.charAt(at - 1)) && PART_OF_WORD.test(text.charAt(at));
  return (
    isJoined(end) || (isJoined(start) && !ESCAPE_AT_END.test(text.slice(Math.max(0, start - 14), start)))
  );
}

const sharedLength = (text: string, at: number, value: string, from: number) => {
  let length = 0;
  while (from + length < value.length && text[at + length] === value[from + length]) length++;
  return length;
};

/** The rest of a value on the lines after `end`, where its first `found` characters ended. */
function findFoldedRest(text: string, value: string, end: number, found: number): Span[] {
  const gap = FOLD.exec(text.slice(end, end + 600))?.[0].length ?? 0;
  const length = gap && sharedLength(text, end + gap, value, found);
  const piece = { start: end + gap, end: end + gap + length };
  if (length === 0) return [];
  if (found + length === value.length) return [piece];
  if (PART_OF_WORD.test(text.charAt(piece.end))) return [];
  return [piece, ...findFoldedRest(text, value, piece.end, found + length)];
}

/** The start of a value that a logger folded over lines or cut off, and whatever follows of it. */
function findHeads(text: string, value: string): Span[] {
  const spans: Span[] = [];
  const head = value.slice(0, MIN_PIECE_LENGTH);
  for (let start = text.indexOf(head), end = 0; start !== -1; start = text.indexOf(head, end)) {
    const found = sharedLength(text, start, value, 0);
    end = start + found;
    if (found === value.length || !/^(?:$|[\s│…])/.test(text.charAt(end))) continue;
    const rest = findFoldedRest(text, value, end, found);
    // An issuer's prefix on its own is no part of the secret.
    if (rest.length > 0 || !isWords(value.slice(0, found))) spans.push({ start, end }, ...rest);
  }
  return spans;
}

/** The end of a value whose start is missing. */
function findTails(text: string, value: string): Span[] {
  const spans: Span[] = [];
  const tail = value.slice(-LONG);
  for (let at = text.indexOf(tail), end = 0; at !== -1; at = text.indexOf(tail, end)) {
    const earliest = Math.max(end, at + LONG - value.length);
    end = at + LONG;
    let start = at;
    while (start > earliest && text[start - 1] === value.at(start - 1 - end)) start--;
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

  has(value: string): boolean {
    return this.#values.has(value);
  }

  /** Whether it is known, and is more than an ordinary word. */
  isDistinct(value: string): boolean {
    return (this.#values.get(value) ?? 'word') !== 'word';
  }

  learn(value: string): void {
    if (this.#values.has(value) || this.size >= MAX_VALUES) return;
    for (const part of new Set(partsOf(value.slice(0, 4 * MAX_VALUE_LENGTH))))
      if (part !== '') this.add([detached(part), distinctnessOf(part)]);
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
    if (this.#values.has(value) || value.length > MAX_VALUE_LENGTH) return;
    if (isReference(value) || value.includes(MASK)) return;
    this.#values.set(value, distinctness);
    this.#hasWords ||= distinctness === 'word';
    if (distinctness === 'word') {
      if (value.length > WINDOW) this.#index.add({ text: toBase64(value), distinctness: 'phrase' });
      return;
    }
    for (const text of new Set(escapedForms(value))) this.#index.add({ text, distinctness });
    for (const text of new Set(base64Forms(value))) this.#index.add({ text, distinctness, isBase64: true });
    if (value.length < LONG || isWords(value)) return;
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

  /** Only whole values that are at least this distinct. */
  findAtLeast(least: Distinctness, text: string): Span[] {
    let base64End = 0;
    return this.#index.find(text).flatMap(({ item: { text: form, distinctness, isBase64 }, start }) => {
      if (RANKS[distinctness] < RANKS[least] || (isBase64 && start < base64End)) return [];
      let end = start + form.length;
      if (isBase64) {
        // The characters around it hold bits of the value too.
        while (/[\w+/-]/.test(text.charAt(start - 1))) start--;
        while (BASE64.test(text.charAt(end))) end++;
        base64End = end;
      }
      const mayBeChance = distinctness !== 'random' && form.length < LONG;
      return mayBeChance && isWithinWord(text, start, end) ? [] : { start, end };
    });
  }

  find(text: string): Span[] {
    const words = this.#hasWords ? [...text.matchAll(WORD_AFTER_NAME)] : [];
    return [
      this.findAtLeast('phrase', text),
      this.#long.flatMap((value) => [...findHeads(text, value), ...findTails(text, value)]),
      words.flatMap(({ 1: word = '', indices }) => {
        const [start = 0, end = 0] = indices?.[1] ?? [];
        return this.#values.has(word) && !text.startsWith(MASK, start - 1) ? { start, end } : [];
      }),
    ].flat();
  }
}
