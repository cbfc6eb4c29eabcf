import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_RECORDINGS_BYTES } from '../../../shared/session/journal';
import type { DataPaths } from '../paths';
import { checkpointFile, indexFile, journalFile, sessionIds } from './files';

/** A supervisor that was killed leaves its marker behind. */
function isLive(paths: DataPaths, id: string): boolean {
  try {
    return process.kill(parseInt(readFileSync(join(paths.live, id), 'utf8')), 0);
  } catch {
    return false;
  }
}

/** Deletes the oldest finished sessions until the recordings fit. */
export async function pruneRecordings(paths: DataPaths, limit = MAX_RECORDINGS_BYTES): Promise<void> {
  const sessions = sessionIds(paths).map((id) => ({
    id,
    bytes: statSync(journalFile(paths, id), { throwIfNoEntry: false })?.size ?? 0,
  }));
  let excess = sessions.reduce((total, { bytes }) => total + bytes, 0) - limit;
  if (excess <= 0) return;
  const catalogue = new (await import('./catalogue')).SessionCatalogue(paths);
  for (const { id, bytes } of sessions) {
    if (excess <= 0) return;
    if (isLive(paths, id)) continue;
    // Opening it moves its inventories into the history, even if nobody ever looked at it.
    await catalogue.open(id).catch(() => {});
    rmSync(journalFile(paths, id), { force: true });
    rmSync(checkpointFile(paths, id), { force: true });
    rmSync(indexFile(paths, id), { force: true });
    excess -= bytes;
  }
}
