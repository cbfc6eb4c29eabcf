import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import { nameIn } from '../../../shared/servers/identity';
import { attempt } from '../os/attempt';
import { journalFile } from '../os/paths';
import { sessionIdOf } from '../sessions/files';
import { isOwnRun, type StoredSession } from '../sessions/stored-session';
import type { Context } from './context';

/** Makes a journal, for as long as the command lasts, from a file in any format that we import. */
export type ConvertFile = (file: string) => Promise<string>;

export const noSuchSession = (word: string) =>
  new DeckError(
    'not-found',
    word === 'latest' ? 'There are no recordings yet' : `There is no session ${word}. See mcpdeck sessions`,
  );

/** The ids of a server's sessions, or for `latest` of all, newest first. `isToBeSent`: a namesake's could do harm. */
export async function sessionsNamed(context: Context, word: string, isToBeSent = false): Promise<string[]> {
  const list = new (await import('../sessions/session-list')).SessionList(context.paths);
  const name = nameIn(word);
  let sessions = (word === 'latest' ? list.scan() : list.scanFor([name])).filter(
    ({ header }) => header && (word === 'latest' || header.name === name),
  );
  const hasNamesakes = new Set(sessions.filter(isOwnRun).map(({ header }) => header?.serverId)).size > 1;
  if (word !== 'latest' && (isToBeSent || hasNamesakes || word !== name))
    sessions = await (await import('./picked-sessions')).ofPickedServer(context, word, sessions);
  // An import is as new as its arrival. Under a server's name it yields to the server's own runs, as a trial does.
  const timeOf = ({ header, changedAt }: StoredSession) =>
    header?.imported ? changedAt : (header?.startedAt ?? 0);
  const yields = (session: StoredSession) => Number(word !== 'latest' && !isOwnRun(session));
  return sessions.sort((a, b) => yields(a) - yields(b) || timeOf(b) - timeOf(a)).map(({ id }) => id);
}

/** The session that an id or `latest` names. With `byName`, a server's name stands for its newest. */
export async function findSession(
  context: Context,
  word: string,
  byName: boolean,
): Promise<string | undefined> {
  if (!/[\\/]/.test(word) && existsSync(journalFile(context.paths, word))) return word;
  return word === 'latest' || byName ? (await sessionsNamed(context, word))[0] : undefined;
}

export const journalOfFile = ({ paths }: Context, file: string, convert: ConvertFile) =>
  dirname(resolve(file)) === paths.sessions ? Promise.resolve(resolve(file)) : convert(file);

/** The journal for SESSION. A bare word is a file only where it could name no server. */
export async function findJournal(
  context: Context,
  word: string,
  convert: ConvertFile,
  byName = true,
): Promise<string | undefined> {
  const isFile = attempt(() => statSync(word).isFile()) === true;
  if (isFile && /[\\/.]/.test(word)) return journalOfFile(context, word, convert);
  const id = await findSession(context, word, byName);
  if (id !== undefined) return journalFile(context.paths, id);
  return isFile && byName ? journalOfFile(context, word, convert) : undefined;
}

export async function isBeingRecorded({ paths }: Context, journal: string): Promise<boolean> {
  return (await import('../sessions/liveness')).liveSessions(paths).has(sessionIdOf(journal));
}
