import type { ServerId } from '../../../shared/servers/identity';
import type { JournalHeader } from '../../../shared/session/journal';

/** What a journal's first line and its file say. */
export interface StoredSession {
  id: string;
  /** Absent if it cannot be read. */
  header?: Omit<JournalHeader, 'format' | 'id'> & { serverId: ServerId };
  journalBytes: number;
  changedAt: number;
  live: boolean;
}

export interface DiskUse {
  /** With its caches. */
  bytes: number;
  pinned: boolean;
}

/** Pinned and imported sessions are never pruned, so they take no room from the rest. */
export const countsToLimit = ({ pinned, header }: StoredSession & DiskUse) => !pinned && !header?.imported;

/** Not an import, nor a copy for the doctor, a replay or a comparison. */
export const isOwnRun = ({ header }: StoredSession) =>
  header !== undefined && !header.imported && !header.trial;

export const totalBytes = (sessions: { bytes: number }[]) =>
  sessions.reduce((sum, { bytes }) => sum + bytes, 0);

export const startOf = ({ header, changedAt }: StoredSession) => header?.startedAt ?? changedAt;

export const newestFirst = <Session extends StoredSession>(sessions: Session[]) =>
  sessions.toSorted((a, b) => startOf(b) - startOf(a));
