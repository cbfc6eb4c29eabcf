import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DataPaths } from '../paths';

const EXTENSION = '.ndjson';

/** Sorts by time (UTC), and is short enough for a socket path. */
export function newSessionId(time: number): string {
  const stamp = new Date(time).toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `${stamp}-${Math.random().toString(36).slice(2, 8).padEnd(6, '0')}`;
}

export function journalFile(paths: DataPaths, id: string): string {
  return join(paths.sessions, id + EXTENSION);
}

export function checkpointFile(paths: DataPaths, id: string): string {
  return join(paths.cache, `${id}.digest`);
}

export function indexFile(paths: DataPaths, id: string): string {
  return join(paths.cache, `${id}.rows`);
}

/** Oldest first. */
export function sessionIds(paths: DataPaths): string[] {
  try {
    const names = readdirSync(paths.sessions).filter((name) => name.endsWith(EXTENSION));
    return names.map((name) => name.slice(0, -EXTENSION.length)).sort();
  } catch {
    return [];
  }
}
