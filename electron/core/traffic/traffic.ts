import { rmSync } from 'node:fs';
import type { DeckApi } from '../../../shared/api';
import { codeOf, DeckError } from '../../../shared/common/errors';
import type { TRAFFIC_ARGUMENTS, TrafficQuery } from '../../../shared/traffic/api';
import { everyRow, mergedPosition, mergedSlice } from '../../../shared/traffic/selection';
import type { DataPaths } from '../os/paths';
import { settlesWithin } from '../os/timing';
import { indexFile, sessionIds } from '../sessions/files';
import { DamagedIndex } from './index-file';
import { RowReader } from './reader';
import { SessionTraffic } from './session-traffic';
import { statsOf } from './stats';
import { TrafficView } from './view';

/** After this long, a request is answered with what has been read so far. */
const PARTIAL_ANSWER_MS = 100;
/** How many sessions stay open besides those that are shown. */
const SESSIONS_KEPT = 2;
const NAMES_OFFERED = 2000;

export type TrafficApi = Pick<DeckApi, keyof typeof TRAFFIC_ARGUMENTS>;

/** Whether `work` is done. Its failure is thrown now, or when it is next waited for. */
async function isDoneSoon(work: Promise<void>): Promise<boolean> {
  if (!(await settlesWithin(work, PARTIAL_ANSWER_MS))) return false;
  await work;
  return true;
}

/** Answers the window's questions about traffic. */
export function createTraffic(paths: DataPaths, liveIds: () => Set<string>): TrafficApi {
  const sessions = new Map<string, SessionTraffic>();
  const reader = new RowReader();
  let current: { key: string; view: TrafficView; failed?: Promise<void> } | undefined;
  let shown = new Set<string>();

  function open(id: string): SessionTraffic {
    const traffic = sessions.get(id) ?? new SessionTraffic(paths, id);
    sessions.delete(id);
    sessions.set(id, traffic);
    return traffic;
  }

  function forgetUnused(): void {
    for (const id of [...sessions.keys()].filter((other) => !shown.has(other)).slice(0, -SESSIONS_KEPT)) {
      sessions.get(id)?.tail.close();
      sessions.delete(id);
    }
  }

  function closeView(): void {
    current?.view.close();
    current = undefined;
  }

  const idsOf = (scope: TrafficQuery['scope']) =>
    scope === 'all' ? sessionIds(paths) : scope === 'live' ? [...liveIds()].sort() : scope;

  async function viewOf(query: TrafficQuery) {
    const key = JSON.stringify(query);
    if (current?.key !== key) {
      const view = new TrafficView(query, open);
      closeView();
      current = { key, view };
    }
    const mine = current;
    // A session that ends stays among the live ones for as long as they are looked at.
    const ids =
      query.scope === 'live' ? [...new Set([...mine.view.sessions, ...idsOf('live')])] : idsOf(query.scope);
    shown = new Set(ids);
    mine.view.setSessions(ids, liveIds());
    forgetUnused();
    // A search that ran away is not run again each time the page looks.
    const work = mine.failed ?? mine.view.advance();
    work.catch((error: unknown) => {
      if (codeOf(error) === 'bad-filter') mine.failed = work;
    });
    const isDone = await isDoneSoon(work);
    return { allViewed: mine.view.allViewed, indexed: isDone ? 1 : Math.min(0.99, mine.view.progress) };
  }

  async function read(id: string) {
    const traffic = open(id);
    const isLive = liveIds().has(id);
    forgetUnused();
    const isDone = await isDoneSoon(traffic.catchUp(isLive));
    return {
      traffic,
      facts: traffic.facts(isLive),
      indexed: isDone ? 1 : Math.min(0.99, traffic.tail.progress),
    };
  }

  /** A damaged index is thrown away, and the question asked again of one that is being rebuilt. */
  const repairingIndex =
    <Args extends unknown[], Result>(answer: (...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      for (;;) {
        try {
          return await answer(...args);
        } catch (error) {
          if (codeOf(error) === 'ENOENT') throw new DeckError('not-found', 'That recording has been deleted');
          if (!(error instanceof DamagedIndex)) throw error;
          const id = [...sessions.keys()].find((other) => indexFile(paths, other) === error.message) ?? '';
          rmSync(error.message, { force: true });
          sessions.get(id)?.tail.close();
          sessions.delete(id);
          closeView();
        }
      }
    };

  return {
    traffic: repairingIndex(async (query, from, count) => {
      const { allViewed, indexed } = await viewOf(query);
      const total = (counts: number[]) => counts.reduce((sum, some) => sum + some, 0);
      const matching = total(allViewed.map(({ selection }) => selection.count));
      const start = Math.max(0, Math.min(from ?? Infinity, matching - count));
      return {
        ...{ start, indexed, shown: matching },
        rows: mergedSlice(allViewed, start, count).map(({ session: { traffic }, row }) =>
          reader.row(traffic, traffic.facts(liveIds().has(traffic.id)), row),
        ),
        total: total(allViewed.map(({ traffic }) => everyRow(traffic.timeline, query.folds).count)),
      };
    }),
    trafficPosition: repairingIndex(async (query, id, row) => {
      const { allViewed } = await viewOf(query);
      const own = allViewed.find(({ traffic }) => traffic.id === id);
      if (!own || row >= own.traffic.timeline.rows.count) return 0;
      return mergedPosition(
        allViewed,
        own,
        (query.folds ? own.traffic.facts(true).at(row).parent : undefined) ?? row,
      );
    }),
    trafficDetail: repairingIndex((id, row) =>
      read(id).then(({ traffic, facts }) => reader.detail(traffic, facts, row)),
    ),
    trafficText: repairingIndex((id, ...place) =>
      read(id).then(({ traffic, facts }) => reader.text(traffic, facts, ...place)),
    ),
    trafficStats: repairingIndex(async (id, count, lastMs) => {
      const { traffic, facts, indexed } = await read(id);
      return { ...statsOf(traffic.tail.file, facts, count, lastMs), indexed };
    }),
    trafficNames(scope) {
      const known = idsOf(scope).flatMap((id) => sessions.get(id) ?? []);
      const names = (of: (traffic: SessionTraffic) => Iterable<string>) =>
        [...new Set(known.flatMap((traffic) => [...of(traffic)]))]
          .filter(Boolean)
          .slice(0, NAMES_OFFERED)
          .sort();
      return Promise.resolve({
        method: names(({ timeline }) => timeline.state.methods),
        tool: names(({ timeline }) => timeline.state.tools),
        server: names((traffic) => [traffic.facts(true).server]),
        client: names((traffic) => [traffic.facts(true).client.id]),
      });
    },
    cancelSearch: () => Promise.resolve(closeView()),
  };
}
