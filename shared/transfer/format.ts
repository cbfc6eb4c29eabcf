import type { DeckEvent, JournalHeader, LineRecord, Source, Times } from '../session/journal';

/** A line of a file, without its line end. */
export interface SourceLine {
  text: string;
  notUtf8?: true;
}

export interface Input {
  /** Its first lines that are not blank. */
  sample: string[];
  lines: Iterable<SourceLine>;
}

export type LineFlags = Pick<
  LineRecord,
  'masked' | 'notUtf8' | 'unfinished' | 'cutFrom' | 'omitted' | 'partial' | 'untimed'
>;

export interface LineEntry extends Pick<LineRecord, 'mark'> {
  time?: number;
  from: Source;
  /** Only our own formats number their runs. */
  run?: number;
  /** As it was sent. */
  text: string;
  flags?: LineFlags;
}

/** What a format makes of a file, not yet masked. Without a time, it has that of the entry before. */
export type Entry = LineEntry | { time?: number; from: 'deck'; event: DeckEvent };

export interface ImportFormat {
  id: string;
  /** Completes "Imported from …". */
  label: string;
  /** Absent for our own formats, whose records say all that there is to say. */
  times?: Times;
  /** The name by which the client that writes it introduces itself. */
  client?: string;
  /** How many lines of the sample speak for it. The highest wins. */
  score(sample: string[]): number;
  header?(sample: string[]): Partial<JournalHeader>;
  read(input: Input): Iterable<Entry>;
  /** For the two directions of one connection. */
  readPair?(first: Input, second: Input): Iterable<Entry>;
}

export const unreadable = (text: string): Entry => ({ from: 'deck', event: { type: 'unreadable', text } });

export const note = (text: string, time?: number, isTrouble = false): Entry => ({
  time,
  from: 'deck',
  event: { type: 'note', text, ...(isTrouble && { isTrouble }) },
});

export const matching = (pattern: RegExp) => (sample: string[]) =>
  sample.filter((line) => pattern.test(line)).length;

export const isBlank = (text: string) => !/\S/.test(text);

export const ISO_TIME = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;

export function timeOf(stamp: string): number | undefined {
  const time = Date.parse(stamp.replace(',', '.'));
  return time >= 0 ? time : undefined;
}
