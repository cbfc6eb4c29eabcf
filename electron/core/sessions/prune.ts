import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { asArray, tryParseJson } from '../../../shared/common/json';
import type { Pruned } from '../../../shared/session/recording-settings';
import type { Removal } from '../../../shared/session/removal';
import { attempt } from '../os/attempt';
import type { DataPaths } from '../os/paths';
import { tryReplaceFile } from '../os/replace-file';
import type { SessionCatalogue } from './catalogue';
import { planPruning, serverOf } from './prune-plan';
import { withDiskUse } from './read-stored-session';
import { removeSessions, removeStrayCaches } from './remove';
import type { DiskUse, StoredSession } from './stored-session';

const PRUNED_SERVERS_KEPT = 200;

const prunedFile = ({ root }: DataPaths) => join(root, 'pruned.json');

/** Latest first, since the user last dismissed it. */
export function readPruned(paths: DataPaths): Pruned[] {
  return asArray(attempt(() => tryParseJson(readFileSync(prunedFile(paths), 'utf8')))) as Pruned[];
}

export function dismissPruned(paths: DataPaths): void {
  rmSync(prunedFile(paths), { force: true });
}

function notePruned(paths: DataPaths, sessions: (StoredSession & DiskUse)[]): void {
  const tallies = new Map(readPruned(paths).map((tally) => [tally.server, tally]));
  for (const session of sessions) {
    const server = serverOf(session);
    const { count = 0, bytes = 0 } = tallies.get(server) ?? {};
    tallies.set(server, { server, count: count + 1, bytes: bytes + session.bytes, time: Date.now() });
  }
  const all = [...tallies.values()].sort((a, b) => b.time - a.time);
  tryReplaceFile(prunedFile(paths), [JSON.stringify(all.slice(0, PRUNED_SERVERS_KEPT))]);
}

/** Deletes finished sessions until the recordings fit. `kept` are those that should have gone too. */
export async function pruneRecordings(catalogue: SessionCatalogue, limit: number): Promise<Removal> {
  const { paths, list } = catalogue;
  const pruned: Removal = { deleted: [], kept: [], historyLost: [] };
  const tried = new Set<string>();
  // More may be recorded while we read.
  for (
    let toDelete;
    (toDelete = planPruning(withDiskUse(paths, list.rescanAll()), limit, tried).toDelete).length > 0;
  ) {
    const ids = toDelete.map(({ id }) => id);
    const { deleted, kept } = await removeSessions(catalogue, ids, { sparesPinned: true });
    for (const id of ids) tried.add(id);
    const gone = new Set(deleted);
    notePruned(
      paths,
      toDelete.filter(({ id }) => gone.has(id)),
    );
    pruned.deleted = pruned.deleted.concat(deleted);
    pruned.kept = pruned.kept.concat(kept);
  }
  removeStrayCaches(paths);
  return pruned;
}
