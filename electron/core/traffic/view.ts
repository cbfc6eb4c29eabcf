import { statSync } from 'node:fs';
import { codeOf } from '../../../shared/common/errors';
import type { TrafficQuery } from '../../../shared/traffic/api';
import { parseFilter, type Term } from '../../../shared/traffic/filter';
import { everyRow, matchingRows, type Selection, type SessionRows } from '../../../shared/traffic/selection';
import { coalesced } from '../os/timing';
import type { SessionTraffic } from './session-traffic';
import { TextSearch } from './text-search';

/** How often terms that depend on the time, such as `since:`, are tested again. */
const STALE_MS = 1000;

export interface ViewedSession extends SessionRows {
  traffic: SessionTraffic;
}

interface Searched {
  traffic: SessionTraffic;
  bytes: number;
  searches: Map<Term, TextSearch>;
  /** Read as far as it will ever need to be. */
  isDone: boolean;
  selected?: { stamp: string; selection: Selection };
}

/** One query over some sessions. It works in the background, and can be asked at any time what it has so far. */
export class TrafficView {
  readonly #terms: Term[];
  readonly #closed = new AbortController();
  readonly #searched = new Map<string, Searched>();
  #live = new Set<string>();

  constructor(
    readonly query: TrafficQuery,
    readonly open: (id: string) => SessionTraffic,
  ) {
    this.#terms = parseFilter(query.filter);
  }

  setSessions(ids: string[], live: Set<string>): void {
    this.#live = live;
    const wanted = new Set(ids);
    for (const id of this.#searched.keys()) if (!wanted.has(id)) this.#searched.delete(id);
    for (const id of ids.filter((other) => !this.#searched.has(other))) {
      const traffic = this.open(id);
      const { file } = traffic.tail;
      const searches = this.#terms.flatMap((term) =>
        'test' in term ? [] : [[term, new TextSearch(file, term, this.#closed.signal)] as const],
      );
      const bytes = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      this.#searched.set(id, { traffic, bytes, searches: new Map(searches), isDone: false });
    }
  }

  /** Among several sessions, one that cannot be read is left out: the Sessions screen says why. */
  readonly advance = coalesced(async () => {
    // The newest first, as that is where the user is most likely to look.
    for (const searched of [...this.#searched.values()].reverse()) {
      if (this.#closed.signal.aborted) return;
      // A new session can be on disk before it is known to be live.
      const isLive = this.#live.has(searched.traffic.id);
      if (searched.isDone && !isLive) continue;
      await this.#read(searched, isLive).catch((error: unknown) => {
        if (this.#searched.size === 1 || !isUnreadable(error)) throw error;
      });
      searched.isDone = !isLive && this.#searched.size > 1;
    }
  });

  get sessions(): string[] {
    return [...this.#searched.keys()];
  }

  get progress(): number {
    let done = 0;
    let all = 0;
    for (const { traffic, bytes, searches, isDone } of this.#searched.values()) {
      const reached = [traffic.tail.offset, ...Array.from(searches.values(), ({ scannedTo }) => scannedTo)];
      done += isDone ? bytes : Math.min(bytes, ...reached);
      all += bytes;
    }
    return all === 0 ? 0 : done / all;
  }

  get allViewed(): ViewedSession[] {
    return Array.from(this.#searched.values(), (searched) => {
      const { traffic } = searched;
      return {
        traffic,
        selection: this.#selection(searched),
        timeOf: (row) => traffic.timeline.rows.time(row),
      };
    });
  }

  close(): void {
    this.#closed.abort();
  }

  #lacksText({ searches }: Searched): boolean {
    return [...searches].some(([{ isNegated }, { count }]) => !isNegated && count === 0);
  }

  async #read(searched: Searched, isLive: boolean): Promise<void> {
    const searching = Promise.all(Array.from(searched.searches.values(), (search) => search.catchUp()));
    // Of many sessions, most do not have the text, and searching costs far less than indexing.
    if (this.#searched.size > 1 && (await searching.then(() => this.#lacksText(searched)))) return;
    await Promise.all([searching, searched.traffic.catchUp(isLive)]);
  }

  #selection(searched: Searched): Selection {
    const { traffic, searches } = searched;
    const { folds, filter } = this.query;
    if (this.#terms.length === 0) return everyRow(traffic.timeline, folds);
    if (this.#lacksText(searched)) return { count: 0, rowAt: () => 0 };

    const isLive = this.#live.has(traffic.id);
    const clock =
      /since:/i.test(filter) || (isLive && /slower:/i.test(filter)) ? Math.floor(Date.now() / STALE_MS) : 0;
    const stamp = String([
      traffic.tail.offset,
      isLive,
      clock,
      Array.from(searches.values(), ({ scannedTo }) => scannedTo),
    ]);
    if (searched.selected?.stamp !== stamp) {
      const selection = matchingRows(
        traffic.facts(isLive),
        this.#terms,
        folds,
        (term) => searches.get(term) as TextSearch,
      );
      searched.selected = { stamp, selection };
      if (this.#searched.size > 1 && !isLive) traffic.timeline.rows.release();
    }
    return searched.selected.selection;
  }
}

function isUnreadable(error: unknown): boolean {
  return ['ENOENT', 'EACCES', 'bad-journal', 'newer-format'].includes(String(codeOf(error)));
}
