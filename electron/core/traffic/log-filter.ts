import {
  parseHeader,
  parseRecord,
  sizeOf,
  type JournalHeader,
  type JournalRecord,
} from '../../../shared/session/journal';
import type { Needle, Term } from '../../../shared/traffic/filter';
import { RowFacts } from '../../../shared/traffic/row-facts';
import { Timeline } from '../../../shared/traffic/timeline';
import { finderOf, type Block } from './text-search';

interface Candidate extends LogLine {
  rows: number[];
  view: RowFacts['line'];
}

const NO_HEADER = { name: '', control: 'attached' } as const;

/** Picks a journal's lines by a filter. Text, `from:`, `is:` and `larger:` look at the line, and the other keys at its exchange. */
export class LogFilter {
  header?: JournalHeader;
  readonly needles: Needle[];
  readonly #timeline = new Timeline();
  readonly #finders: { isNegated: boolean; find: (block: Block) => number[] }[];
  readonly #tests: Extract<Term, { test: unknown }>[];
  readonly #needsOutcome: boolean;
  #facts = new RowFacts(this.#timeline, NO_HEADER, false);
  #seq = 0;
  /** In order, from the first request whose outcome is still to come. What is decided is held only as its output. */
  #held: (Candidate | string)[] = [];

  constructor(
    terms: Term[],
    readonly form: LogForm,
  ) {
    const ofText = terms.flatMap((term) => ('test' in term ? [] : term));
    this.needles = ofText;
    this.#finders = ofText.map((term) => ({ isNegated: term.isNegated, find: finderOf(term) }));
    this.#tests = terms.flatMap((term) => ('test' in term ? term : []));
    this.#needsOutcome = this.#tests.some(({ needsOutcome }) => needsOutcome);
  }

  /** What can be printed once this block has been seen. */
  take(block: Block): string {
    const { text, bytes, offset } = block;
    const found = this.#finders.map(({ isNegated, find }) => ({ isNegated, starts: new Set(find(block)) }));
    const pairs = this.form.showsPairing || this.#tests.length > 0;
    const isHopeless = found.some(({ isNegated, starts }) => !isNegated && starts.size === 0);
    const hasText = (start: number) =>
      found.every(({ isNegated, starts }) => starts.has(start) !== isNegated);
    if (isHopeless && !pairs && this.header) {
      if (this.form.showsSeq) for (let at = 0; (at = text.indexOf('\n', at) + 1) > 0;) this.#seq++;
      return '';
    }
    const candidates: Candidate[] = [];
    for (let start = 0, end; (end = text.indexOf('\n', start)) !== -1; start = end + 1) {
      if (!this.header) {
        this.header = parseHeader(bytes.toString('utf8', start, end));
        this.#facts = new RowFacts(this.#timeline, this.header, false);
        continue;
      }
      const seq = ++this.#seq;
      if (!pairs && !hasText(start)) continue;
      const line = bytes.toString('utf8', start, end);
      const record = parseRecord(line);
      const first = this.#timeline.rows.count;
      const rows = pairs
        ? this.#timeline.add(record, { offset: offset + start, length: end - start }, line)
        : [];
      if (!hasText(start)) continue;
      const size = record.from === 'deck' ? 0 : sizeOf(record, line, end - start);
      candidates.push({
        record,
        line,
        seq,
        rows,
        view: { from: record.from, size, isAnswer: (rows[0] ?? first) < first },
      });
    }
    this.#facts.now = Date.now();
    for (const candidate of candidates) {
      const held = this.#isOpen(candidate) ? candidate : this.#output(candidate);
      if (held !== '') this.#held.push(held);
    }
    const blocked = this.#held.findIndex((held) => this.#isOpen(held));
    if (blocked === 0) return '';
    const ready = this.#held.splice(0, blocked === -1 ? Infinity : blocked);
    return ready.map((held) => this.#output(held)).join('');
  }

  /** `now`: what is decided, even if a request before it is not. `for good`: everything, as nothing more will come. */
  release(how: 'now' | 'for good', isOver = false): string {
    Object.assign(this.#facts, { isOver, now: Date.now() });
    let output = '';
    for (const held of this.#held.splice(0)) {
      const text = this.#output(held);
      if (text === '' && how === 'now' && this.#isOpen(held)) this.#held.push(held);
      output += text;
    }
    return output;
  }

  #isOpen(held: Candidate | string): boolean {
    if (typeof held === 'string' || !this.#needsOutcome || held.view?.isAnswer) return false;
    return held.rows.some((row) => this.#facts.at(row).status === 'waiting');
  }

  #output(held: Candidate | string): string {
    if (typeof held === 'string') return held;
    const text = this.#passes(held) ? this.form.print(held, this.#facts) : undefined;
    return text === undefined ? '' : `${text}\n`;
  }

  #passes({ rows, view }: Candidate): boolean {
    const facts = Object.assign(this.#facts, { line: view });
    const passes = (row: number) => {
      facts.at(row);
      return this.#tests.every(({ test, isNegated }) => test(facts) !== isNegated);
    };
    return rows.length === 0 || rows.some(passes);
  }
}

export interface LogLine {
  record: JournalRecord;
  line: string;
  seq: number;
}

export interface LogForm {
  print(line: LogLine, facts: RowFacts): string | undefined;
  /** Counting and pairing need a look at every line, and are left out unless they show. */
  showsSeq?: true;
  showsPairing?: true;
}
