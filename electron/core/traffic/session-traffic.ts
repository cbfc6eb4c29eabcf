import { parseRecord } from '../../../shared/session/journal';
import { RowFacts } from '../../../shared/traffic/row-facts';
import { Timeline } from '../../../shared/traffic/timeline';
import { journalFile, type DataPaths } from '../os/paths';
import { indexFile } from '../sessions/files';
import { JournalTail } from '../sessions/journal-reader';
import { readIndex, writeIndex } from './index-file';

/** Less than this is read again faster than an index is opened. */
const SMALLEST_INDEXED_BYTES = 2 ** 18;

/** One session's rows, kept up with its journal, from a saved index where there is one. */
export class SessionTraffic {
  readonly timeline: Timeline;
  readonly tail: JournalTail;
  readonly #indexFile: string;
  #savedTo: number;

  constructor(
    paths: DataPaths,
    readonly id: string,
  ) {
    const file = journalFile(paths, id);
    const saved = readIndex((this.#indexFile = indexFile(paths, id)), file);
    const timeline = (this.timeline = saved?.timeline ?? new Timeline());
    this.tail = new JournalTail(file, (line, place) => void timeline.add(parseRecord(line), place, line));
    this.tail.header = saved?.header;
    this.tail.offset = this.#savedTo = saved?.offset ?? 0;
  }

  async catchUp(isLive: boolean): Promise<void> {
    await this.tail.catchUp();
    const { offset, header } = this.tail;
    // The list of folded rows is written whole each time, so a longer one is saved less often.
    const worthwhile = this.#savedTo + SMALLEST_INDEXED_BYTES + this.timeline.state.folded.byteLength;
    if (!header || offset < worthwhile) return;
    this.#savedTo = offset;
    // The index is saved after the caller has had its answer.
    setImmediate(() => {
      if (offset !== this.tail.offset) return;
      writeIndex(this.#indexFile, this.timeline, offset, header);
      // Otherwise a session that is watched all day would stay in memory whole.
      if (isLive) this.timeline.rows.release();
    });
  }

  facts(isLive: boolean): RowFacts {
    const { header = { name: '', control: 'attached' }, progress } = this.tail;
    return new RowFacts(this.timeline, header, !isLive && progress === 1);
  }
}
