import type { Masker } from '../../../shared/masking/masker';
import { messagesIn } from '../../../shared/protocol/messages';
import type { DeckEvent } from '../../../shared/session/journal';
import type { Entry, LineEntry } from '../../../shared/transfer/format';
import { SessionLimit } from '../sessions/session-limit';
import { encodeEvent, StreamEncoder } from '../sessions/stream-encoder';

const PAYLOAD_FIELD = /,"(message|text)":/;

/** Turns entries into masked journal records, by the same code as the recorder. */
export class EntryEncoder {
  readonly counts = { messages: 0, unreadable: 0, runs: 1 };
  readonly #limit = new SessionLimit();
  readonly #encoders = new Map<string, StreamEncoder>();
  #records: string[] = [];
  #messagesInLine = 0;
  #bytes = 0;

  constructor(
    readonly masker: Masker,
    /** For entries before the first that has a time. */
    public time: number,
    readonly maxBytes = Infinity,
  ) {}

  /** Each with its newline. */
  encode(entry: Entry): string[] {
    this.time = entry.time ?? this.time;
    const records = entry.from === 'deck' ? this.#event(entry.event) : this.#line(entry);
    for (const record of records) this.#bytes += record.length;
    const gap = this.#limit.advance(this.#bytes, this.maxBytes);
    return gap ? [...records, ...this.#event(gap)] : records;
  }

  #event(event: DeckEvent): string[] {
    if (event.type === 'unreadable') this.counts.unreadable++;
    const hasText = (event.type === 'note' || event.type === 'unreadable') && event.text !== undefined;
    if (hasText && this.#limit.keeps !== 'everything') return [];
    const safe = hasText ? { ...event, text: this.#maskedText(event.text ?? '') } : event;
    return [encodeEvent(this.time, safe, this.masker)];
  }

  /** As stderr, which follows a private key over its lines. */
  #maskedText(text: string): string {
    const records = this.#push({ from: 'stderr', run: -1, text });
    return records.map((record) => (JSON.parse(record) as { text: string }).text).join('\n');
  }

  #line(entry: LineEntry): string[] {
    const { from, run = 1, flags = {} } = entry;
    const records = this.#push(entry);
    this.counts.runs = Math.max(this.counts.runs, run);
    this.counts.messages += this.#messagesInLine;
    if (from !== 'stderr' && this.#messagesInLine === 0) this.counts.unreadable++;
    return records.map((record) => {
      const at = record.search(PAYLOAD_FIELD);
      const head = record.slice(0, at);
      const added = Object.entries(flags).filter(([name, value]) => value && !head.includes(`"${name}"`));
      return head + added.map(([name, value]) => `,"${name}":${value}`).join('') + record.slice(at);
    });
  }

  #push({ from, run = 1, mark, text, flags }: LineEntry): string[] {
    const key = `${from} ${run} ${mark}`;
    const encoder = this.#encoders.get(key) ?? new StreamEncoder(from, run, this.#context(), mark);
    this.#encoders.set(key, encoder);
    [this.#records, this.#messagesInLine] = [[], 0];
    encoder.push(this.time, Buffer.from(flags?.unfinished ? text : `${text}\n`));
    if (flags?.unfinished) encoder.end(this.time);
    return this.#records;
  }

  #context(): StreamEncoder['context'] {
    return {
      masker: this.masker,
      limit: this.#limit,
      emit: (record) => this.#records.push(record),
      onFrame: (frame) =>
        (this.#messagesInLine += messagesIn(frame).filter(({ kind }) => kind !== 'invalid').length),
    };
  }
}
