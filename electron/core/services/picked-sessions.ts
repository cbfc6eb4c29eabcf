import { originIn } from '../../../shared/servers/identity';
import { belongingTo, readIdentities } from '../identity/identities';
import { isOwnRun, type StoredSession } from '../sessions/stored-session';
import type { Context } from './context';
import { serversNamed } from './resolve-server';

/** Where several servers have had a name, the sessions of the one that it picks here, and never of another in a config. */
export async function ofPickedServer(
  context: Context,
  name: string,
  sessions: StoredSession[],
): Promise<StoredSession[]> {
  const isReadable = !(await context.settings()).latest.problem;
  const named = isReadable ? await serversNamed(context, name) : [];
  const picked = originIn(name) ? [name] : named.map(({ serverId }) => serverId);
  if (picked.length === 0) return sessions;
  const { entries, changes } = readIdentities(context.paths);
  const tests = picked.map((id) => belongingTo(changes, id));
  const own = sessions.filter(
    ({ header }) => header && tests.some((test) => test(header.serverId, header.startedAt)),
  );
  if (own.some(isOwnRun) || originIn(name)) return own;
  return sessions.filter(
    (one) => own.includes(one) || !entries.some(({ serverId }) => serverId === one.header?.serverId),
  );
}
