import { existsSync, rmSync } from 'node:fs';
import { DeckError } from '../../../shared/common/errors';
import type { KeptSession, Removal } from '../../../shared/session/removal';
import { attempt } from '../os/attempt';
import { fileProblem } from '../os/file-problem';
import { journalFile, type DataPaths } from '../os/paths';
import type { SessionCatalogue } from './catalogue';
import { checkpointFile, indexFile, sessionIds } from './files';
import { isPinned, setLabel, setPinned } from './labels';
import { hasSupervisor, liveSessions } from './liveness';
import { cacheFiles } from './read-stored-session';

interface RemovalOptions {
  /** Deletes a session even if its inventories cannot be saved to the history. */
  force?: boolean;
  /** Also those that are pinned while the work goes on. */
  sparesPinned?: boolean;
}

function removeCaches(paths: DataPaths, id: string): void {
  for (const file of [checkpointFile, indexFile]) attempt(() => rmSync(file(paths, id), { force: true }));
}

/** Those whose journal was deleted by hand, or while they were being written. */
export function removeStrayCaches(paths: DataPaths): void {
  const caches = cacheFiles(paths);
  const ids = new Set(sessionIds(paths));
  for (const { id, file } of caches) if (!ids.has(id)) attempt(() => rmSync(file, { force: true }));
}

/** Deletes finished sessions, each only once its inventories are in the history. */
export async function removeSessions(
  catalogue: SessionCatalogue,
  ids: string[],
  { force, sparesPinned }: RemovalOptions,
): Promise<Removal> {
  const { paths } = catalogue;
  const removal: Removal = { deleted: [], kept: [], historyLost: [] };

  function remove(id: string): boolean {
    if ((sparesPinned && isPinned(paths, id)) || !existsSync(journalFile(paths, id))) return false;
    try {
      rmSync(journalFile(paths, id), { force: true });
    } catch (error) {
      const reason = `Cannot delete from ${paths.sessions}: ${fileProblem(error)}`;
      removal.kept.push({ id, code: 'not-deleted', reason });
      return false;
    }
    removal.deleted.push(id);
    removeCaches(paths, id);
    attempt(() => setLabel(paths, id, ''));
    attempt(() => setPinned(paths, id, false));
    return true;
  }

  /** Gives those whose history could not be saved. */
  async function saveAndRemove(some: string[]): Promise<KeptSession[]> {
    const unsaved: KeptSession[] = [];
    for (const id of some) {
      try {
        await catalogue.saveHistory(id);
        remove(id);
      } catch (error) {
        removeCaches(paths, id);
        const reason = `The inventory history could not be saved: ${fileProblem(error)}`;
        unsaved.push({ id, code: 'history-not-saved', reason });
      }
    }
    return unsaved;
  }

  const idsOf = (sessions: KeptSession[]) => sessions.map(({ id }) => id);
  // On a full disk, the sessions and caches that went may have made room for the history of the rest.
  const unsaved = await saveAndRemove(idsOf(await saveAndRemove(ids)));
  if (!force) return { ...removal, kept: [...unsaved, ...removal.kept] };
  for (const id of idsOf(unsaved)) {
    const isUnsaved = (await saveAndRemove([id])).length > 0;
    if (isUnsaved && remove(id)) removal.historyLost.push(id);
  }
  return removal;
}

/** At the user's word, so pinned and imported ones too. Those that are gone already are passed over. */
export async function deleteSessions(
  catalogue: SessionCatalogue,
  wanted: string[],
  options: Pick<RemovalOptions, 'force'> = {},
): Promise<Removal> {
  const { paths } = catalogue;
  const present = new Set(sessionIds(paths));
  const ids = wanted.filter((id) => present.has(id));
  const live = liveSessions(paths);
  for (const id of ids.filter((one) => live.has(one)))
    if (await hasSupervisor(paths, id))
      throw new DeckError('live', `Session ${id} is still being recorded, so nothing was deleted`);
  const removal = await removeSessions(catalogue, ids, options);
  removeStrayCaches(paths);
  return removal;
}
