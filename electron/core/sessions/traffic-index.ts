import type { TrafficDetail, TrafficPage, TrafficPart } from '../../../shared/api';
import { DeckError } from '../../../shared/errors';
import { formatBytes } from '../../../shared/format';
import { describeEvent } from '../../../shared/session/events';
import { parseRecord } from '../../../shared/session/journal';
import { Timeline, type Entry } from '../../../shared/session/timeline';
import {
  MARK_WORDS,
  textOfPart,
  trafficRow,
  type ReadPart,
  type TrafficRow,
} from '../../../shared/session/traffic';
import { settlesWithin } from '../timing';
import { JournalTail, readPart } from './journal-reader';

/** After this long a page shows what has been read so far. */
const FIRST_ROWS_MS = 100;
const ROWS_CACHED = 2000;
const DETAIL_CHARACTERS = 200_000;

const TITLES = { client: 'From the client', server: 'From the server', stderr: 'stderr', deck: 'Event' };

function describePart(part: ReadPart): TrafficPart {
  const { record } = part;
  const text = textOfPart(part);
  const line = record.from === 'deck' ? undefined : record;
  const notes = [
    line?.mark && `This was ${MARK_WORDS[line.mark]}.`,
    line?.masked && 'Secrets in it are masked.',
    line?.notUtf8 && 'It held bytes that are not UTF-8, shown as \ufffd.',
    line?.unfinished && 'The stream ended before its newline.',
    line?.cutFrom && `Only the start of its ${formatBytes(line.cutFrom)} was recorded.`,
    text.length > DETAIL_CHARACTERS &&
      `This is the start of ${formatBytes(part.bytes)}. mcpdeck log --json prints all of it.`,
  ].filter((note) => typeof note === 'string');
  return {
    title: TITLES[record.from],
    text: text.slice(0, DETAIL_CHARACTERS),
    isJson: line?.text === undefined,
    notes,
  };
}

/** The rows of one session, or those that contain some text. */
export class TrafficIndex {
  readonly #timeline: Timeline;
  readonly #tail: JournalTail;
  readonly #settledRows = new Map<number, TrafficRow>();

  constructor(
    readonly file: string,
    filter: string,
  ) {
    const needle = JSON.stringify(filter).slice(1, -1);
    // As typed it matches JSON structure; escaped, the inside of a string.
    const pattern = new RegExp(
      [filter, needle].map((text) => text.replace(/[^\w\s]/g, '\\$&')).join('|'),
      'i',
    );
    this.#timeline = new Timeline(filter !== '');
    this.#tail = new JournalTail(file, (line, place) => {
      const record = parseRecord(line);
      const isMatch =
        filter !== '' &&
        pattern.test(record.from === 'deck' ? describeEvent(record.event) : textOfPart({ record, line }));
      this.#timeline.add(record, place, isMatch);
    });
  }

  async page(from: number | null, count: number, live: boolean): Promise<TrafficPage> {
    await this.#readMore();
    const { shown, total } = this.#timeline;
    const start = Math.max(0, Math.min(from ?? Infinity, shown - count));
    const rows = this.#timeline.slice(start, count).map((entry) => this.#row(entry, live));
    return { start, rows, shown, total, indexed: this.#tail.progress };
  }

  detail(index: number, live: boolean): TrafficDetail {
    if (index >= this.#timeline.total) throw new DeckError('not-found', `The session has no row ${index}`);
    const entry = this.#timeline.entry(index);
    const parts = [entry.first, entry.answer].flatMap((part) =>
      part ? describePart(readPart(this.file, part)) : [],
    );
    return { row: this.#row(entry, live), parts };
  }

  close(): void {
    this.#tail.close();
  }

  async #readMore(): Promise<void> {
    const reading = this.#tail.catchUp();
    if (await settlesWithin(reading, FIRST_ROWS_MS)) await reading;
  }

  #row(entry: Entry, live: boolean): TrafficRow {
    let row = this.#settledRows.get(entry.index);
    if (row) return row;
    // A session whose supervisor was killed has no event that closes its open requests.
    const isOver = !live && entry.unanswered === 'waiting' && this.#tail.progress === 1;
    const answer = entry.answer && readPart(this.file, entry.answer);
    row = trafficRow(
      isOver ? { ...entry, unanswered: 'lost' } : entry,
      readPart(this.file, entry.first),
      answer,
    );
    if (this.#settledRows.size >= ROWS_CACHED) this.#settledRows.clear();
    if (!entry.unanswered) this.#settledRows.set(entry.index, row);
    return row;
  }
}
