import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '../os/attempt';
import { JOURNAL_EXTENSION, type DataPaths } from '../os/paths';

/** Sorts by time (UTC), and is short enough for a socket path. */
export function newSessionId(time: number): string {
  const stamp = new Date(time).toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `${stamp}-${Math.random().toString(36).slice(2, 8).padEnd(6, '0')}`;
}

export function checkpointFile(paths: DataPaths, id: string): string {
  return join(paths.cache, `${id}.digest`);
}

export function indexFile(paths: DataPaths, id: string): string {
  return join(paths.cache, `${id}.rows`);
}

/** The names in a folder that have an ending, without it. None if there is no folder. */
export function namesIn(folder: string, ending = ''): string[] {
  const names = attempt(() => readdirSync(folder)) ?? [];
  return names.flatMap((name) => (name.endsWith(ending) ? name.slice(0, name.length - ending.length) : []));
}

/** Oldest first. */
export function sessionIds(paths: DataPaths): string[] {
  return namesIn(paths.sessions, JOURNAL_EXTENSION).sort();
}

export const sessionIdOf = (journal: string) => basename(journal, JOURNAL_EXTENSION);
