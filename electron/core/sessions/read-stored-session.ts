import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { ServerId } from '../../../shared/servers/identity';
import { parseRecord, type JournalHeader } from '../../../shared/session/journal';
import { serverIdFor } from '../identity/server-id';
import { attempt } from '../os/attempt';
import { journalFile, type DataPaths } from '../os/paths';
import { namesIn } from './files';
import { readBytes, readHeader } from './journal-reader';
import { pinnedIds } from './labels';
import type { DiskUse, StoredSession } from './stored-session';

/** Also the name of one that a killed process left half written. */
const CACHE_NAME = /^\.?(.+)\.(?:digest|rows)(?:\.\d+-\d+(?:\.tmp)?)?$/;

/** Enough for a header and the event that starts the first run. */
const START_BYTES = 2 ** 15;

/** A journal that does not name its server shows it by how its first run was started. */
export function serverIdOfJournal(file: string, { name, serverId, imported }: JournalHeader): ServerId {
  if (serverId !== undefined || imported) return serverId ?? name;
  const start = attempt(() => readBytes(file, { offset: 0, length: START_BYTES }).toString()) ?? '';
  const line = start.split('\n').find((one) => /"event":\{"type":"(spawn|spawn-error|connect)"/.test(one));
  const record = line === undefined ? undefined : parseRecord(line);
  const event = record && 'event' in record ? record.event : undefined;
  const isStart = event?.type === 'spawn' || event?.type === 'spawn-error' || event?.type === 'connect';
  return isStart ? serverIdFor(name, event) : name;
}

/** Gives `known` itself if the file has not changed, and nothing if it is gone. */
export function readStoredSession<Known extends StoredSession>(
  paths: DataPaths,
  id: string,
  known?: Known,
): Known | StoredSession | undefined {
  const file = journalFile(paths, id);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (known?.journalBytes === stats.size && known.changedAt === stats.mtimeMs) return known;
  const read = () => {
    const whole = readHeader(file);
    if (!whole) return undefined;
    const { name, control, startedAt, trial, imported } = whole;
    return { name, serverId: serverIdOfJournal(file, whole), control, startedAt, trial, imported };
  };
  const header = known?.live && known.header ? known.header : read();
  return { id, header, journalBytes: stats.size, changedAt: stats.mtimeMs, live: false };
}

export function cacheFiles(paths: DataPaths): { id: string; file: string }[] {
  return namesIn(paths.cache).flatMap((name) => {
    const id = CACHE_NAME.exec(name)?.[1];
    return id === undefined ? [] : { id, file: join(paths.cache, name) };
  });
}

export function withDiskUse<Session extends StoredSession>(
  paths: DataPaths,
  sessions: Session[],
): (Session & DiskUse)[] {
  const pinned = pinnedIds(paths);
  const cached = new Map<string, number>();
  for (const { id, file } of cacheFiles(paths))
    cached.set(id, (cached.get(id) ?? 0) + (statSync(file, { throwIfNoEntry: false })?.size ?? 0));
  return sessions.map((session) =>
    Object.assign(session, {
      bytes: session.journalBytes + (cached.get(session.id) ?? 0),
      pinned: pinned.has(session.id),
    }),
  );
}
