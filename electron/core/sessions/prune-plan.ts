import { countsToLimit, startOf, totalBytes, type DiskUse, type StoredSession } from './stored-session';

/** Past this many times the limit, deleting is not keeping up with writing. */
const BEHIND = 1.5;

type SessionOnDisk = StoredSession & DiskUse;

export interface PrunePlan {
  toDelete: SessionOnDisk[];
  /** Live sessions that must stop growing, because deleting cannot make the room. */
  crowding: string[];
}

export const serverOf = ({ header }: StoredSession) => header?.name ?? '';
/**
 * The oldest finished sessions go first, but only from servers that hold more than an equal share of the
 * limit. So a server that floods pushes out its own past, and not that of the others. `staying` are sessions
 * that count but cannot be deleted.
 */
export function planPruning(stored: SessionOnDisk[], limit: number, staying?: Set<string>): PrunePlan {
  const sessions = stored.filter(countsToLimit).sort((a, b) => startOf(a) - startOf(b));
  const held = new Map<string, number>();
  const add = (session: SessionOnDisk, bytes: number) =>
    held.set(serverOf(session), (held.get(serverOf(session)) ?? 0) + bytes);
  for (const session of sessions) add(session, session.bytes);
  const share = limit / held.size;
  const isOverShare = (session: SessionOnDisk) => (held.get(serverOf(session)) ?? 0) > share;

  const live = sessions.filter((session) => session.live);
  const isLarge = (session: SessionOnDisk) =>
    session.bytes > share / live.filter((other) => serverOf(other) === serverOf(session)).length;
  const before = totalBytes(sessions);
  let left = before;
  const toDelete: SessionOnDisk[] = [];
  for (const session of sessions) {
    if (left <= limit) break;
    if (session.live || staying?.has(session.id) || !isOverShare(session)) continue;
    toDelete.push(session);
    add(session, -session.bytes);
    left -= session.bytes;
  }
  const isFull = left > limit || before > limit * BEHIND;
  return { toDelete, crowding: isFull ? live.filter(isLarge).map(({ id }) => id) : [] };
}
