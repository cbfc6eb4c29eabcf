import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import { codeOf } from '../../../shared/common/errors';
import { plainLine } from '../../../shared/common/terminal-text';
import { describeEvent } from '../../../shared/session/events';
import { parseRecord, rawMessage } from '../../../shared/session/journal';
import type { Needle } from '../../../shared/traffic/filter';
import { badFilter } from '../../../shared/traffic/filter-keys';
import type { FoundLines } from '../../../shared/traffic/selection';
import { coalesced } from '../os/timing';

/** Small enough to stay in the processor's cache from the read to the search. */
const BLOCK_BYTES = 2 ** 16;
/** Setting up a time-out costs more than a small block does. */
const REGEX_BLOCK_BYTES = 2 ** 20;
const REGEX_MS_PER_BLOCK = 1000;
const TURN_MS = 10;
/** A record up to its payload, which is always its last field. */
const PAYLOAD = /\{"time":\d+,(?:"\w+":[\w"]+,)*?"(?:message|text|event)":/y;
/** The end of `"from":"deck"`. A search skips ahead by its first letter, so that is a rare one. */
const EVENT = 'k","event":';

/** Whole lines of a journal. `text` has a character for each byte, so that an index into one is one into the other. */
export interface Block {
  offset: number;
  bytes: Buffer;
  text: string;
}

/** A block's bytes are good only until the next is asked for. */
export function* blocksOf(file: string, from: number, needles: Needle[]): Generator<Block> {
  const fd = openSync(file, 'r');
  try {
    let buffer = Buffer.allocUnsafe(
      needles.some((needle) => 'regex' in needle) ? REGEX_BLOCK_BYTES : BLOCK_BYTES,
    );
    for (let offset = from; ;) {
      const read = readSync(fd, buffer, 0, buffer.length, offset);
      const length = buffer.subarray(0, read).lastIndexOf(0x0a) + 1;
      if (length === 0 && read < buffer.length) return;
      if (length === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      else yield { offset, bytes: buffer, text: buffer.toString('latin1', 0, length) };
      offset += length;
    }
  } finally {
    closeSync(fd);
  }
}

const hex = (code: number, width: number) => code.toString(16).padStart(width, '0');
const asBytes = (text: string) => Array.from(Buffer.from(text), (byte) => `\\x${hex(byte, 2)}`).join('');
const asEscapes = (text: string) =>
  text
    .split('')
    .map((unit) => `\\\\{1,8}u${hex(unit.charCodeAt(0), 4)}`)
    .join('');

/** The ways in which one character can stand in a journal: as it is, or escaped once or more by JSON. */
function spellingsOf(character: string): string {
  if (character === '\\') return '\\\\{1,8}';
  if (character === '"' || character === '/') return `\\\\{0,7}${character}`;
  // Go escapes these three.
  if (/^[ -~]$/.test(character) && !/[<>&]/.test(character)) return asBytes(character);
  const cases = [...new Set([character, character.toLowerCase(), character.toUpperCase()])];
  // Ignoring case also takes one leading byte for another, so the character must end here.
  return `(?:${cases.flatMap((form) => [asBytes(form), asEscapes(form)]).join('|')})(?![\\x80-\\xbf])`;
}

/** Finds a word without decoding or parsing, which is what keeps a search near the speed of grep. */
function textFinder(wanted: string): (block: Block) => number[] {
  const characters = [...wanted];
  // An opening quotation mark matches whatever precedes it.
  const pattern = new RegExp(
    characters
      .map(spellingsOf)
      .join('')
      .replace(/^\\\\\{0,7\}/, ''),
    'gi',
  );
  const lowerCase = wanted.toLowerCase();
  return ({ bytes, text }) => {
    const starts: number[] = [];
    pattern.lastIndex = 0;
    while (pattern.test(text)) {
      const matchEnd = pattern.lastIndex;
      const start = (PAYLOAD.lastIndex = text.lastIndexOf('\n', matchEnd - 1) + 1);
      const end = text.indexOf('\n', matchEnd);
      // A record in another shape than we write is searched whole.
      const payload = PAYLOAD.test(text) ? PAYLOAD.lastIndex : start;
      const isInPayload = matchEnd - characters.length >= payload && matchEnd < end;
      if (isInPayload) starts.push(start);
      pattern.lastIndex = isInPayload || matchEnd >= end ? end : payload;
    }
    // An event is also found by the words in which it is shown.
    for (let at = text.indexOf(EVENT); at !== -1; at = text.indexOf(EVENT, at + 1)) {
      const start = text.lastIndexOf('\n', at) + 1;
      const record = parseRecord(bytes.toString('utf8', start, (at = text.indexOf('\n', at))));
      if (record.from === 'deck' && describeEvent(record.event).toLowerCase().includes(lowerCase))
        starts.push(start);
    }
    return starts;
  };
}

function shownText(line: string): string {
  PAYLOAD.lastIndex = 0;
  if (PAYLOAD.test(line) && line.startsWith('"message":', PAYLOAD.lastIndex - 10)) return rawMessage(line);
  const record = parseRecord(line);
  return record.from === 'deck' ? describeEvent(record.event) : plainLine(record.text ?? '');
}

function regexFinder(regex: RegExp): (block: Block) => number[] {
  return ({ bytes, text }) => {
    const work = () => {
      const starts: number[] = [];
      for (let start = 0, end; (end = text.indexOf('\n', start)) !== -1; start = end + 1)
        if (regex.test(shownText(bytes.toString('utf8', start, end)))) starts.push(start);
      return starts;
    };
    try {
      const timeout = REGEX_MS_PER_BLOCK * Math.ceil(Math.sqrt(text.length / REGEX_BLOCK_BYTES));
      return runInNewContext('work()', { work }, { timeout }) as number[];
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && !String(error).includes('timed out'))
        throw error;
      throw badFilter(
        `/${regex.source}/ was stopped, as it ran away. A repeat inside a repeat, such as (a+)+, does that`,
      );
    }
  };
}

/** Gives where in a block the lines with the needle start. */
export function finderOf(needle: Needle): (block: Block) => number[] {
  return 'text' in needle ? textFinder(needle.text) : regexFinder(needle.regex);
}

/** Every record is longer than this, so no two start in one such stretch. */
const GRAIN_BITS = 5;

/** The lines of one journal that have a needle. It follows the journal as that grows. */
export class TextSearch implements FoundLines {
  scannedTo = 0;
  count = 0;
  #found = new Uint8Array(0);
  readonly #find: (block: Block) => number[];

  constructor(
    readonly file: string,
    readonly needle: Needle,
    readonly signal: AbortSignal,
  ) {
    this.#find = finderOf(needle);
  }

  has(offset: number): boolean {
    const grain = offset >>> GRAIN_BITS;
    return grain < this.#found.length && this.#found[grain] === 1;
  }

  readonly catchUp = coalesced(async () => {
    let turnEnds = performance.now() + TURN_MS;
    for (const block of blocksOf(this.file, this.scannedTo, [this.needle])) {
      if (this.signal.aborted) return;
      for (const start of this.#find(block)) if (block.offset + start > 0) this.#note(block.offset + start);
      this.scannedTo = block.offset + block.text.length;
      if (performance.now() < turnEnds) continue;
      await nextTurn();
      turnEnds = performance.now() + TURN_MS;
    }
  });

  #note(offset: number): void {
    const grain = offset >>> GRAIN_BITS;
    if (grain >= this.#found.length) {
      const grown = new Uint8Array(Math.ceil(grain * 1.5) + 1);
      grown.set(this.#found);
      this.#found = grown;
    }
    this.#found[grain] = 1;
    this.count++;
  }
}
