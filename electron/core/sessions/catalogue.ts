import { codeOf, DeckError, messageOf } from '../../../shared/common/errors';
import type { ServerHistory } from '../../../shared/compare/history';
import type { SessionSummary } from '../../../shared/health/session-summary';
import { nameIn, type ServerId } from '../../../shared/servers/identity';
import { belongingTo, idsThroughTime, readIdentities } from '../identity/identities';
import { attempt } from '../os/attempt';
import type { DataPaths } from '../os/paths';
import { settlesWithin } from '../os/timing';
import { History } from './history';
import { IndexedSession } from './indexed-session';
import { SessionList, type ListedSession, type SessionFacts } from './session-list';
import { isOwnRun, newestFirst } from './stored-session';

export const RECENT_MS = 24 * 3600_000;
/** How long a long journal may hold up an answer that the window is waiting for. */
export const PATIENCE_MS = 150;
/** Finished sessions that stay open after they were asked for. */
const OPEN_KEPT = 200;
const READ_TOGETHER = 50;
export const EMPTY_JOURNAL = 'It ends before its first line does';

function factsOf({ client, health, messages, lastTime, server, comparable }: SessionSummary): SessionFacts {
  const { level, rule, reason } = health;
  const versions = [...new Set([server, ...comparable].map((one) => one?.version ?? null))];
  return { client, health: { level, rule, reason }, messages, lastTime, server, versions };
}

/** The sessions of a data folder and the history that comes from them. Each is read only when it is needed. */
export class SessionCatalogue {
  readonly list: SessionList;
  readonly history: History;
  /** The least recently used come first. */
  readonly #open = new Map<string, IndexedSession>();
  readonly #live = new Set<string>();
  /** Of finished sessions that a screen has asked for. One whose journal changes is listed as a new object. */
  readonly #summaries = new WeakMap<ListedSession, SessionSummary>();
  readonly #historySavedTo = new WeakMap<IndexedSession, number>();

  constructor(readonly paths: DataPaths) {
    this.list = new SessionList(paths);
    this.history = new History(paths);
  }

  /** A server's sessions, newest first, under its former ids too. */
  sessionsOf(id: ServerId): ListedSession[] {
    const { changes } = readIdentities(this.paths);
    const isOfServer = belongingTo(changes, id);
    const sessions = this.list.scanFor([...idsThroughTime(changes, id).keys()].map(nameIn));
    return newestFirst(
      sessions.filter(({ header }) => header && isOfServer(header.serverId, header.startedAt)),
    );
  }

  /** Takes into the history whatever the server's recordings hold that it lacks. */
  async historyOf(id: ServerId, patienceMs?: number): Promise<ServerHistory> {
    await this.readFacts(this.sessionsOf(id).filter(isOwnRun), patienceMs);
    return this.history.of(id);
  }

  /** The session, read to its end, or with `patienceMs` as far as it gets by then. */
  async open(id: string, patienceMs?: number): Promise<IndexedSession> {
    const session = this.#opened(id);
    const reading = this.#read(session);
    return patienceMs === undefined || (await settlesWithin(reading, patienceMs)) ? reading : session;
  }

  /** Gives `facts` or a `problem` to each, or with `patienceMs` to as many as there is time for. */
  async readFacts(sessions: ListedSession[], patienceMs?: number): Promise<void> {
    const unread = sessions.filter(({ facts, problem, live }) => live || (!facts && problem === undefined));
    const until = Date.now() + (patienceMs ?? Infinity);
    for (let at = 0; at < unread.length && Date.now() < until; at += READ_TOGETHER) {
      const batch = unread.slice(at, at + READ_TOGETHER);
      const passing = batch.filter(({ id, live }) => !live && !this.#open.has(id));
      await this.#summarise(batch, patienceMs);
      for (const { id, facts } of passing) if (facts) this.#open.delete(id);
      this.list.save();
    }
  }

  /** With `patienceMs`, a long journal is summed up as far as it has been read by then. */
  async summaries(sessions: ListedSession[], patienceMs?: number): Promise<SessionSummary[]> {
    const unknown = sessions.filter((listed) => !this.#summaries.has(listed));
    const read = await this.#summarise(unknown, patienceMs);
    for (const [listed, summary] of read)
      if (!listed.live && summary.indexed === 1) this.#summaries.set(listed, summary);
    return sessions.flatMap((listed) => this.#summaries.get(listed) ?? read.get(listed) ?? []);
  }

  async #summarise(
    sessions: ListedSession[],
    patienceMs?: number,
  ): Promise<Map<ListedSession, SessionSummary>> {
    for (const { id, live } of sessions) this.#live[live ? 'add' : 'delete'](id);
    const opened = sessions.flatMap((listed) =>
      listed.problem === undefined ? { listed, session: this.#opened(listed.id) } : [],
    );
    const reading = Promise.all(
      opened
        .filter(({ session }) => !this.#isRead(session))
        .map(({ listed, session }) =>
          this.#read(session).catch((error: unknown) => {
            if (codeOf(error) !== 'not-found') listed.problem = messageOf((error as Error).cause);
          }),
        ),
    );
    await (patienceMs === undefined ? reading : settlesWithin(reading, patienceMs));
    const summaries = new Map<ListedSession, SessionSummary>();
    for (const { listed, session } of opened) {
      const summary = listed.problem === undefined ? session.summary(listed.live) : undefined;
      if (!summary && !listed.live && this.#isRead(session)) listed.problem ??= EMPTY_JOURNAL;
      if (summary?.indexed === 1 && listed.header && (listed.live || !listed.facts)) {
        const isInHistory = this.#historySavedTo.get(session) === session.tail.offset;
        this.list.note(listed, factsOf(summary), isInHistory && summary.bytes === listed.journalBytes);
      }
      if (summary) summaries.set(listed, summary);
    }
    return summaries;
  }

  /** Throws unless the history has all that the session can give it, so that its journal may go. */
  async saveHistory(id: string): Promise<void> {
    const session = new IndexedSession(this.paths, id);
    try {
      await session.catchUp();
    } catch (error) {
      // A file that is gone, or is no journal, has nothing to give.
      if (error instanceof DeckError || codeOf(error) === 'ENOENT') return;
      throw error;
    }
    this.history.takeFrom(session);
  }

  async #read(session: IndexedSession): Promise<IndexedSession> {
    const { id, tail } = session;
    try {
      await session.catchUp();
    } catch (error) {
      this.#open.delete(id);
      if (codeOf(error) === 'ENOENT')
        throw new DeckError('not-found', `There is no recording of session ${id}`);
      const code = error instanceof DeckError ? error.code : 'bad-journal';
      throw Object.assign(new DeckError(code, `Cannot read session ${id}: ${messageOf(error)}`), {
        cause: error,
      });
    }
    // A data folder that cannot be written to can still be read.
    attempt(() => {
      if (this.#historySavedTo.get(session) !== tail.offset) this.history.takeFrom(session);
      this.#historySavedTo.set(session, tail.offset);
    });
    return session;
  }

  #isRead(session: IndexedSession): boolean {
    return (
      this.#historySavedTo.get(session) === session.tail.offset &&
      attempt(() => session.tail.isBehind) === false
    );
  }

  #opened(id: string): IndexedSession {
    const session = this.#open.get(id) ?? new IndexedSession(this.paths, id);
    this.#open.delete(id);
    this.#open.set(id, session);
    for (const oldest of this.#open.keys()) {
      if (this.#open.size <= OPEN_KEPT + this.#live.size) break;
      if (!this.#live.has(oldest)) this.#open.delete(oldest);
    }
    return session;
  }
}
