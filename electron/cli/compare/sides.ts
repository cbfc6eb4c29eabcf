import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import { tryParseJson } from '../../../shared/common/json';
import { isSnapshot, readSnapshot, snapshotOf } from '../../../shared/compare/snapshot';
import { looksLikeUrl } from '../../../shared/servers/address';
import { sessionSide, splitRun, type RecordedSide, type Side } from '../../core/compare/sides';
import { readConfig } from '../../core/discovery/configs/read-config';
import { attempt } from '../../core/os/attempt';
import { dataPaths } from '../../core/os/paths';
import type { SessionCatalogue } from '../../core/sessions/catalogue';
import type { Options } from '../command';
import { findJournal, journalOfFile, noSuchSession } from '../sessions';

// Comparing two snapshots needs nothing that reads recordings, so that is loaded on demand.

const LOOKS_LIKE_FILE = /\.(nd)?json$|^\.{0,2}[\\/]/;

let catalogue: Promise<SessionCatalogue> | undefined;

export const openCatalogue = () =>
  (catalogue ??= import('../../core/sessions/catalogue').then(
    ({ SessionCatalogue }) => new SessionCatalogue(dataPaths()),
  ));

export const listSessions = async () => (await openCatalogue()).list(new Set());

/** A session that this command has just recorded. */
export const newSide = async (id: string) => sessionSide(await (await openCatalogue()).open(id));

export async function journalSide(
  file: string,
  run?: number,
  id = basename(file, '.ndjson'),
): Promise<RecordedSide> {
  const { IndexedSession } = await import('../../core/sessions/indexed-session');
  const indexed = new IndexedSession(dataPaths(), id, file);
  await indexed.tail.catchUp();
  return sessionSide(indexed, run);
}

async function isSessionFile(file: string): Promise<boolean> {
  const [{ SourceFile }, { formatOf }] = await Promise.all([
    import('../../core/transfer/source-file'),
    import('../../../shared/transfer/formats'),
  ]);
  const sample = attempt(() => new SourceFile(file).sample);
  const format = sample && formatOf(sample);
  // A lone reply with no list, such as an error, is a snapshot that went wrong.
  if (sample?.length === 1 && format?.readPair) return false;
  // A file that is named like a log is refused as one, with the formats that we know.
  return format !== undefined || /\.(log|jsonl|ndjson)$/.test(file);
}

async function fileSide(file: string, options: Options): Promise<Side> {
  const json = attempt(() => tryParseJson(readConfig(file).text));
  if (isSnapshot(json)) return { label: file, inventory: snapshotOf(json, file) };
  if (await isSessionFile(file)) return journalSide(await journalOfFile(file, options), undefined, file);
  return { label: file, inventory: readSnapshot(readConfig(file).text, file) };
}

/** A side that is on disk already: a file, or a session with or without `.RUN`. */
export async function storedSide(word: string, options: Options): Promise<Side | undefined> {
  if (looksLikeUrl(word)) return undefined;
  const stats = attempt(() => statSync(word));
  if (stats?.isFile()) return fileSide(word, options);
  if (LOOKS_LIKE_FILE.test(word))
    throw new DeckError('not-found', stats ? `${word} is not a regular file` : `There is no file ${word}`);
  const [session, run] = splitRun(word);
  const file = findJournal(dataPaths(), session, false);
  if (!file && session === 'latest') throw noSuchSession(session);
  return file === undefined ? undefined : journalSide(file, run);
}
