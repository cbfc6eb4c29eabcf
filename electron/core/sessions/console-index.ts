import type { ConsoleChunk } from '../../../shared/api';
import type { Part } from '../../../shared/session/journal';
import {
  consoleLines,
  paint,
  passes,
  type ConsoleFilter,
  type ConsoleLine,
} from '../../../shared/workbench/console';
import { JournalTail, readBytes } from './journal-reader';

const LINES_SHOWN = 10_000;
const CHARACTERS_SHOWN = 8_000_000;

/** The stderr, log notifications and run boundaries of one session that pass a filter. */
export class ConsoleIndex {
  readonly #tail: JournalTail;
  /** Where the latest of them lie. */
  readonly #latest: Part[] = [];
  #count = 0;

  constructor(
    readonly file: string,
    filter: ConsoleFilter,
  ) {
    this.#tail = new JournalTail(file, (journalLine, place) => {
      consoleLines(journalLine).forEach((line, member) => {
        if (passes(line, filter)) this.#latest[this.#count++ % LINES_SHOWN] = { ...place, member };
      });
    });
  }

  async chunk(from: number): Promise<ConsoleChunk> {
    await this.#tail.catchUp();
    const painted: string[] = [];
    const oldest = Math.max(from, this.#count - LINES_SHOWN);
    let batch: { offset: number; lines: ConsoleLine[] } | undefined;
    for (let at = this.#count - 1, room = CHARACTERS_SHOWN; at >= oldest && room > 0; at--) {
      const part = this.#latest[at % LINES_SHOWN] as Part;
      if (part.offset !== batch?.offset)
        batch = { offset: part.offset, lines: consoleLines(readBytes(this.file, part).toString()) };
      const line = batch.lines[part.member];
      const text = line ? paint(line) : '';
      painted.push(text);
      room -= text.length;
    }
    const skipped = Math.max(0, this.#count - from - painted.length);
    return { text: painted.reverse().join(''), next: this.#count, skipped };
  }

  close(): void {
    this.#tail.close();
  }
}
