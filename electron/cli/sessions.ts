import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DeckError } from '../../shared/common/errors';
import { attempt } from '../core/os/attempt';
import { dataPaths, type DataPaths } from '../core/os/paths';
import { journalFile, sessionIds } from '../core/sessions/files';
import { readHeader } from '../core/sessions/journal-reader';
import type { Options } from './command';

/** A server's journals, or for `latest` all of them, newest first. */
export function journalsOf(paths: DataPaths, session: string): string[] {
  return sessionIds(paths)
    .map((id) => journalFile(paths, id))
    .flatMap((file) => {
      const header = readHeader(file);
      if (!header || (session !== 'latest' && header.name !== session)) return [];
      // An import is as new as its arrival, and under a server's name it yields to the server's own sessions.
      const time = header.imported ? (attempt(() => statSync(file).mtimeMs) ?? 0) : header.startedAt;
      return { file, time, yields: Number(header.imported !== undefined && session !== 'latest') };
    })
    .sort((a, b) => a.yields - b.yields || b.time - a.time)
    .map(({ file }) => file);
}

/** The journal that an id or `latest` names. With `byName`, a server's name stands for its newest. */
export function findJournal(paths: DataPaths, session: string, byName = true): string | undefined {
  if (/^[\w-]+$/.test(session) && existsSync(journalFile(paths, session))) return journalFile(paths, session);
  return session === 'latest' || byName ? journalsOf(paths, session)[0] : undefined;
}

/** A file in any format that we import, as a journal. It is not added to the recordings. */
export async function journalOfFile(file: string, options: Options): Promise<string> {
  if (dirname(resolve(file)) === dataPaths().sessions) return file;
  return (await import('./commands/import')).passingJournal(file, options);
}

/** The journal for SESSION. A bare word is a file only where it could name no server. */
export async function openJournal(
  session: string,
  options: Options,
  byName = true,
): Promise<string | undefined> {
  const isFile = attempt(() => statSync(session).isFile()) === true;
  if (isFile && /[\\/.]/.test(session)) return journalOfFile(session, options);
  const recorded = findJournal(dataPaths(), session, byName);
  return recorded ?? (isFile && byName ? journalOfFile(session, options) : undefined);
}

export const noSuchSession = (session: string) =>
  new DeckError(
    'not-found',
    session === 'latest'
      ? 'There are no recordings yet'
      : `There is no session ${session}. See mcpdeck sessions`,
  );
