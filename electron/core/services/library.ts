import { statSync } from 'node:fs';
import type { DeckApi, DeckState } from '../../../shared/api';
import { DeckError } from '../../../shared/common/errors';
import { hasChanges, Packer, type Packed } from '../../../shared/common/packing';
import type { Finding } from '../../../shared/doctor/finding';
import { inventoryFindings } from '../../../shared/doctor/inventory';
import type { SessionSummary } from '../../../shared/health/session-summary';
import { itemKey } from '../../../shared/inventory/items';
import { removalProblem } from '../../../shared/session/removal';
import type { ConsoleFilter } from '../../../shared/workbench/console';
import { createComparer, type Comparer } from '../compare/comparer';
import { attempt } from '../os/attempt';
import type { DataPaths } from '../os/paths';
import { validate } from '../os/schema-errors';
import { lastOfEach, PATIENCE_MS, RECENT_MS, SessionCatalogue } from '../sessions/catalogue';
import { ConsoleIndex } from '../sessions/console-index';
import { journalFile } from '../sessions/files';
import { pruneRecordings } from '../sessions/prune';
import { readInventory } from '../sessions/read-inventory';
import { countsToLimit, SessionStore, totalBytes, type StoredSession } from '../sessions/store';
import { StoredPolicy } from '../settings/stored-policy';
import { createTraffic, type TrafficApi } from '../traffic/traffic';
import { pastCalls } from '../workbench/past-calls';
import { createBrowser, type BrowsingApi } from './session-browser';

const INDEXES_KEPT = 4;
const RESCAN_MS = 2000;
/** While no recording comes, goes or grows. */
const QUIET_RESCAN_MS = 20_000;
/** A day of thousands of sessions is read over several refreshes, newest first. */
const OPENED_AT_ONCE = 200;

export interface Overview {
  /** The live sessions, then the last of each server and client that ended in the past day, newest first. */
  sessions: Packed<SessionSummary>;
  recordings: DeckState['recordings'];
  changedTools?: string[];
}

export type LibraryApi = Comparer &
  BrowsingApi &
  TrafficApi &
  Pick<DeckApi, 'sessions' | 'report' | 'inventory' | 'toolNames' | 'console'> & {
    overview(liveIds: string[]): Promise<Overview>;
    prune(limit: number): Promise<void>;
    hints(id: string): Promise<Finding[]>;
    lastLaunch: SessionCatalogue['lastLaunch'];
    judgeInventory: typeof inventoryFindings;
    pastCalls: DeckApi['pastCalls'];
    validate: typeof validate;
  };

/** The index for a search in a subject, kept among the few that were used last. */
function keptIndex<Index extends { close(): void }>(
  indexes: Map<string, Index>,
  subject: string,
  search: string,
  create: () => Index,
): Index {
  const key = JSON.stringify([subject, search]);
  const index = indexes.get(key) ?? create();
  indexes.delete(key);
  for (const [oldKey, old] of indexes) {
    // Each key that is typed starts a new search, and nobody waits for the one before.
    const isOldSearch = search !== '' && !oldKey.endsWith(',""]');
    if (isOldSearch || indexes.size >= INDEXES_KEPT) {
      old.close();
      indexes.delete(oldKey);
    }
  }
  indexes.set(key, index);
  return index;
}

/** Answers the window's questions about recordings. It runs in a worker, away from the relays. */
export function createLibrary(paths: DataPaths): LibraryApi {
  const catalogue = new SessionCatalogue(paths);
  const consoleIndexes = new Map<string, ConsoleIndex>();
  const store = new SessionStore(paths);
  const policy = new StoredPolicy(paths);
  let sessions: StoredSession[] = [];
  let scannedAt = 0;
  let live = new Set<string>();
  const packer = new Packer<SessionSummary>();
  const hasNews = new Map<string, boolean>();
  let scannedStamp = '';
  let isQuiet = false;

  const consoleIndex = (id: string, filter: ConsoleFilter) =>
    keptIndex(
      consoleIndexes,
      `${id}:${filter.source}:${filter.level}`,
      filter.search,
      () => new ConsoleIndex(journalFile(paths, id), filter),
    );

  function rescan(): void {
    scannedAt = Date.now();
    isQuiet = true;
    hasNews.clear();
    catalogue.scan();
    sessions = store.list();
  }

  const forgetScan = () => void (scannedAt = 0);

  const comparer = createComparer(catalogue);

  async function inventory(id: string) {
    const { tail, state } = await catalogue.open(id);
    const seen = state.inventories.at(-1);
    return seen && readInventory(tail.file, seen);
  }

  return {
    ...comparer,
    markHistorySeen: (name) => comparer.markHistorySeen(name).then(forgetScan),
    ...createBrowser(catalogue, store, forgetScan),
    async prune(limit) {
      const problem = removalProblem(await pruneRecordings(paths, limit).finally(forgetScan));
      if (problem) throw new DeckError(problem.code, problem.message);
    },
    ...createTraffic(paths, () => live),
    async overview(liveIds) {
      const stamp = String([liveIds, statSync(paths.sessions, { throwIfNoEntry: false })?.mtimeMs]);
      if (Date.now() - scannedAt > (isQuiet ? QUIET_RESCAN_MS : RESCAN_MS) || stamp !== scannedStamp)
        rescan();
      scannedStamp = stamp;
      live = new Set(liveIds);
      const ended = sessions.filter(
        ({ id, changedAt }) => !live.has(id) && scannedAt - changedAt < RECENT_MS,
      );
      const unopened = ended.filter(({ id }) => !catalogue.hasOpened(id));
      const later = new Set(unopened.slice(0, -OPENED_AT_ONCE));
      const summaries = await catalogue.summaries(
        [...liveIds, ...ended.filter((session) => !later.has(session)).map(({ id }) => id)],
        live,
        PATIENCE_MS,
      );
      const { limits } = await policy.refresh();
      const shown = [
        ...summaries.filter(({ id }) => live.has(id)),
        ...lastOfEach(summaries.filter(({ id }) => !live.has(id))),
      ];
      const packed = packer.pack(shown.map((summary) => [summary.id, summary]));
      isQuiet &&= !hasChanges(packed);
      for (const [at, { name }] of shown.entries())
        if (typeof packed[at] !== 'string' || !hasNews.has(name))
          hasNews.set(name, attempt(() => catalogue.history.hasNews(name)) ?? false);
      return {
        sessions: packed,
        changedTools: [...hasNews.keys()].filter((name) => hasNews.get(name)).sort(),
        recordings: {
          count: sessions.length,
          bytes: totalBytes(sessions.filter(countsToLimit)),
          limit: limits.totalBytes,
        },
      };
    },
    hints: (id) => catalogue.hints({ id, live: live.has(id) }),
    lastLaunch: (name, client) => catalogue.lastLaunch(name, client),
    judgeInventory: inventoryFindings,
    pastCalls: (name) => pastCalls(paths, name),
    validate,
    sessions: () => catalogue.list(live, PATIENCE_MS),
    async report(id) {
      const session = await catalogue.open(id, PATIENCE_MS);
      const summary = session.summary(live.has(id));
      if (!summary) throw new DeckError('not-found', `The recording of session ${id} is empty`);
      return { ...summary, launch: session.state.run.launch };
    },
    inventory,
    async toolNames(id) {
      const tools = (await inventory(id))?.lists.tools.items ?? [];
      return [...new Set(tools.flatMap((tool) => itemKey('tools', tool) ?? []))];
    },
    console: (id, from, filter) => consoleIndex(id, filter).chunk(from),
  };
}
