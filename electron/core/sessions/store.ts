import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalHeader } from '../../../shared/session/journal';
import type { DataPaths } from '../os/paths';
import { journalFile, namesIn, sessionIds } from './files';
import { readHeader } from './journal-reader';
import { pinnedIds } from './labels';
import { livenessCheck } from './liveness';

/** With the ending of one that a killed process left half written. */
const CACHE_NAME = /^(.+)\.(?:digest|rows)(?:\.\d+-\d+)?$/;
/** A finished journal that has not changed for this long never will. */
const SETTLED_MS = 10_000;

export interface SessionFiles {
  id: string;
  journalBytes: number;
  /** With its caches. */
  bytes: number;
  changedAt: number;
}

export interface StoredSession extends SessionFiles {
  /** Absent if it cannot be read. */
  header?: JournalHeader;
  pinned: boolean;
  live: boolean;
}

/** Pinned and imported sessions are never pruned, so they take no room from the rest. */
export const countsToLimit = ({ pinned, header }: StoredSession) => !pinned && !header?.imported;

export const totalBytes = (sessions: { bytes: number }[]) =>
  sessions.reduce((sum, { bytes }) => sum + bytes, 0);

export function cacheFiles(paths: DataPaths): { id: string; file: string }[] {
  return namesIn(paths.cache).flatMap((name) => {
    const id = CACHE_NAME.exec(name)?.[1];
    return id === undefined ? [] : { id, file: join(paths.cache, name) };
  });
}

/** Oldest first. No file is opened, and a journal that is `settled` is not looked at again. */
export function sessionFiles(
  paths: DataPaths,
  settled?: (id: string) => SessionFiles | undefined,
): SessionFiles[] {
  const statsOf = (file: string) => statSync(file, { throwIfNoEntry: false });
  const cached = new Map<string, number>();
  for (const { id, file } of cacheFiles(paths))
    cached.set(id, (cached.get(id) ?? 0) + (statsOf(file)?.size ?? 0));
  return sessionIds(paths).flatMap((id) => {
    const old = settled?.(id);
    const stats = old ? undefined : statsOf(journalFile(paths, id));
    const journal = stats?.isFile() ? { journalBytes: stats.size, changedAt: stats.mtimeMs } : old;
    return journal ? { ...journal, id, bytes: journal.journalBytes + (cached.get(id) ?? 0) } : [];
  });
}

/** What is on disk, as far as the limits care. A header is read once, since it never changes. */
export class SessionStore {
  #known = new Map<string, StoredSession>();
  #listedAt = 0;

  constructor(readonly paths: DataPaths) {}

  readonly #settled = (id: string) => {
    const old = this.#known.get(id);
    return old && !old.live && this.#listedAt - old.changedAt > SETTLED_MS ? old : undefined;
  };

  list(files = sessionFiles(this.paths, this.#settled)): StoredSession[] {
    const { paths } = this;
    const pinned = pinnedIds(paths);
    const isLive = livenessCheck(paths);
    const sessions = files.map((file) => ({
      ...file,
      header: this.#known.get(file.id)?.header ?? readHeader(journalFile(paths, file.id)),
      pinned: pinned.has(file.id),
      live: isLive(file.id),
    }));
    this.#known = new Map(sessions.map((session) => [session.id, session]));
    this.#listedAt = Date.now();
    return sessions;
  }
}
