import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DeckError } from '../../../shared/errors';
import { asArray, tryParseJson } from '../../../shared/json';
import type { Pruned } from '../../../shared/session/recording-settings';
import { attempt } from '../attempt';
import type { DataPaths } from '../paths';
import { tryReplaceFile } from './replace-file';
import { SessionCatalogue } from './catalogue';
import { checkpointFile, indexFile, journalFile, sessionIds } from './files';
import { isPinned, setLabel, setPinned } from './labels';
import { planPruning, serverOf } from './prune-plan';
import { cacheFiles, isLive, SessionStore, type StoredSession } from './store';

const PRUNED_SERVERS_KEPT = 200;

const prunedFile = ({ root }: DataPaths) => join(root, 'pruned.json');

/** Latest first, since the user last dismissed it. */
export function readPruned(paths: DataPaths): Pruned[] {
  return asArray(attempt(() => tryParseJson(readFileSync(prunedFile(paths), 'utf8')))) as Pruned[];
}

export function dismissPruned(paths: DataPaths): void {
  rmSync(prunedFile(paths), { force: true });
}

function notePruned(paths: DataPaths, sessions: StoredSession[]): void {
  const tallies = new Map(readPruned(paths).map((tally) => [tally.server, tally]));
  for (const session of sessions) {
    const server = serverOf(session);
    const { count = 0, bytes = 0 } = tallies.get(server) ?? {};
    tallies.set(server, { server, count: count + 1, bytes: bytes + session.bytes, time: Date.now() });
  }
  const all = [...tallies.values()].sort((a, b) => b.time - a.time);
  tryReplaceFile(prunedFile(paths), [JSON.stringify(all.slice(0, PRUNED_SERVERS_KEPT))]);
}

/** Opening a session moves its inventories into the history, even if nobody ever looked at it. */
const keepHistory = (catalogue: SessionCatalogue, id: string) => catalogue.open(id).catch(() => {});

function removeSession(paths: DataPaths, id: string): void {
  for (const file of [journalFile, checkpointFile, indexFile]) rmSync(file(paths, id), { force: true });
  setLabel(paths, id, '');
  setPinned(paths, id, false);
}

/** Those whose journal was deleted by hand, or while they were being written. */
function removeStrayCaches(paths: DataPaths): void {
  const [caches, ids] = [cacheFiles(paths), new Set(sessionIds(paths))];
  for (const { id, file } of caches) if (!ids.has(id)) rmSync(file, { force: true });
}

/** Deletes finished sessions until the recordings fit, and gives their ids. */
export async function pruneRecordings(paths: DataPaths, limit: number): Promise<string[]> {
  const [store, catalogue, pruned] = [new SessionStore(paths), new SessionCatalogue(paths), [] as string[]];
  // More may be recorded while we read.
  for (let doomed; (doomed = planPruning(store.list(), limit).doomed).length > 0;) {
    const removed: StoredSession[] = [];
    for (const session of doomed) {
      const { id } = session;
      await keepHistory(catalogue, id);
      if (isPinned(paths, id) || !existsSync(journalFile(paths, id))) continue;
      removeSession(paths, id);
      removed.push(session);
      pruned.push(id);
    }
    notePruned(paths, removed);
  }
  removeStrayCaches(paths);
  return pruned;
}

/** At the user's word, so pinned and imported ones too. Those that are gone already are passed over. */
export async function deleteSessions(catalogue: SessionCatalogue, wanted: string[]): Promise<void> {
  const { paths } = catalogue;
  const present = new Set(sessionIds(paths));
  const ids = wanted.filter((id) => present.has(id));
  const live = ids.find((id) => isLive(paths, id));
  if (live) throw new DeckError('live', `Session ${live} is still being recorded, so nothing was deleted`);
  for (const id of ids) {
    await keepHistory(catalogue, id);
    removeSession(paths, id);
  }
  removeStrayCaches(paths);
}
