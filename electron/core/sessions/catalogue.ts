import { opendirSync, statSync } from 'node:fs';
import type { SessionList } from '../../../shared/api';
import { identifyClient } from '../../../shared/clients/identity';
import { codeOf, DeckError, messageOf } from '../../../shared/common/errors';
import type { Finding } from '../../../shared/doctor/finding';
import type { SessionSummary } from '../../../shared/health/session-summary';
import type { Launch } from '../../../shared/session/journal';
import { attempt } from '../os/attempt';
import { fileProblem } from '../os/file-problem';
import type { DataPaths } from '../os/paths';
import { settlesWithin } from '../os/timing';
import { journalFile, sessionIds } from './files';
import { History } from './history';
import { IndexedSession } from './indexed-session';
import { readHeader } from './journal-reader';

export const RECENT_MS = 24 * 3600_000;
/** How long a long journal may hold up an answer that the window is waiting for. */
export const PATIENCE_MS = 150;
const LAUNCHES_SEARCHED = 200;

/** The last session of each server and client, newest first. */
export function lastOfEach(sessions: SessionSummary[]): SessionSummary[] {
  const oldestFirst = sessions
    .filter(({ health, imported }) => health.rule !== 'probe' && !imported)
    .sort((a, b) => a.startedAt - b.startedAt);
  const last = new Map(oldestFirst.map((session) => [`${session.name}\n${session.client.id}`, session]));
  return [...last.values()].sort((a, b) => b.startedAt - a.startedAt);
}

function folderProblem(folder: string): SessionList['unreadable'] {
  try {
    opendirSync(folder).closeSync();
    return [];
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? [] : [{ file: folder, reason: fileProblem(error) }];
  }
}

/** Keeps a summary of every session in a data folder up to date. */
export class SessionCatalogue {
  readonly #sessions = new Map<string, IndexedSession>();
  /** Sessions that can no longer change. */
  readonly #final = new Map<string, SessionSummary>();
  readonly #unreadable = new Map<string, string>();

  readonly #savedTo = new WeakMap<IndexedSession, number>();
  readonly history: History;

  constructor(readonly paths: DataPaths) {
    this.history = new History(paths);
  }

  /** The session, read to its end, or with `patienceMs` as far as it gets by then. */
  async open(id: string, patienceMs?: number): Promise<IndexedSession> {
    const session = this.#session(id);
    const reading = this.#read(session);
    return patienceMs === undefined || (await settlesWithin(reading, patienceMs)) ? reading : session;
  }

  async #read(session: IndexedSession): Promise<IndexedSession> {
    const { id } = session;
    try {
      await session.catchUp();
      if (this.#savedTo.get(session) !== session.tail.offset) {
        this.#savedTo.set(session, session.tail.offset);
        // A data folder that cannot be written to can still be read.
        attempt(() => this.history.takeFrom(session));
      }
      return session;
    } catch (error) {
      this.#sessions.delete(id);
      if (codeOf(error) === 'ENOENT')
        throw new DeckError('not-found', `There is no recording of session ${id}`);
      this.#unreadable.set(id, messageOf(error));
      throw new DeckError(
        error instanceof DeckError ? error.code : 'bad-journal',
        `Cannot read session ${id}: ${messageOf(error)}`,
      );
    }
  }

  /** Throws unless the history has all that the session can give it, so that its journal may go. */
  async saveHistory(id: string): Promise<void> {
    const session = this.#session(id);
    try {
      await session.catchUp();
    } catch (error) {
      this.#sessions.delete(id);
      // A file that is gone, or is no journal, has nothing to give.
      if (error instanceof DeckError || codeOf(error) === 'ENOENT') return;
      throw error;
    }
    this.history.takeFrom(session);
  }

  /** With `patienceMs`, a long journal is summed up as far as it has been read by then. */
  async summaries(ids: string[], live: Set<string>, patienceMs?: number): Promise<SessionSummary[]> {
    const changing = ids.filter(
      (id) => !this.#final.has(id) && !this.#unreadable.has(id) && !this.#isRead(id),
    );
    const reading = Promise.allSettled(changing.map((id) => this.open(id)));
    await (patienceMs === undefined ? reading : settlesWithin(reading, patienceMs));
    return ids.flatMap((id) => {
      const session = this.#sessions.get(id);
      const summary = this.#final.get(id) ?? session?.summary(live.has(id));
      if (summary && session?.state.ended) this.#final.set(id, summary);
      return summary ?? [];
    });
  }

  hasOpened(id: string): boolean {
    return this.#sessions.has(id) || this.#unreadable.has(id);
  }

  /** Why a session that was asked for could not be read. */
  problemOf(id: string): string | undefined {
    return this.#unreadable.get(id);
  }

  async hints({ id, live }: Pick<SessionSummary, 'id' | 'live'>): Promise<Finding[]> {
    return (await this.open(id)).findings(live).filter(({ severity }) => severity === 'hint');
  }

  /** As `lastOfEach`, of the sessions that ended in the past day. */
  async recent(live: Set<string>): Promise<SessionSummary[]> {
    const changedAt = (id: string) => attempt(() => statSync(journalFile(this.paths, id)).mtimeMs) ?? 0;
    const ids = this.scan().filter((id) => !live.has(id) && Date.now() - changedAt(id) < RECENT_MS);
    return lastOfEach(await this.summaries(ids, live));
  }

  /** How a client last started a server through the tap. */
  async lastLaunch(name: string, client: string): Promise<Launch | undefined> {
    const isAttached = (id: string) => {
      const header = readHeader(journalFile(this.paths, id));
      return header?.name === name && header.control === 'attached' && !header.imported;
    };
    for (const id of this.scan().slice(-LAUNCHES_SEARCHED).reverse().filter(isAttached)) {
      const { state } = (await this.open(id).catch(() => undefined)) ?? {};
      if (state && identifyClient(state.client).id === client) return state.run.launch;
    }
    return undefined;
  }

  /** The sessions on disk, oldest first. Those that have left it are forgotten. */
  scan(): string[] {
    const ids = sessionIds(this.paths);
    const present = new Set(ids);
    for (const known of [this.#sessions, this.#final, this.#unreadable]) {
      for (const id of known.keys()) if (!present.has(id)) known.delete(id);
    }
    return ids;
  }

  /** Newest first. */
  async list(live: Set<string>, patienceMs?: number): Promise<SessionList> {
    const sessions = await this.summaries(this.scan(), live, patienceMs);
    return {
      sessions: sessions.sort((a, b) => b.startedAt - a.startedAt),
      unreadable: [
        ...folderProblem(this.paths.sessions),
        ...Array.from(this.#unreadable, ([id, reason]) => ({ file: journalFile(this.paths, id), reason })),
      ],
    };
  }

  #isRead(id: string): boolean {
    const session = this.#sessions.get(id);
    return (
      !!session &&
      this.#savedTo.get(session) === session.tail.offset &&
      attempt(() => session.tail.isBehind) === false
    );
  }

  #session(id: string): IndexedSession {
    const session = this.#sessions.get(id) ?? new IndexedSession(this.paths, id);
    this.#sessions.set(id, session);
    return session;
  }
}
