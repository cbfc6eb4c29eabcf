import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../package.json';
import type { ClientIdentity } from '../../../shared/clients/identity';
import { tryParseJson } from '../../../shared/common/json';
import type { Health } from '../../../shared/health/health';
import type { Implementation } from '../../../shared/protocol/messages';
import { STATE_VERSION } from '../../../shared/session/state';
import { attempt } from '../os/attempt';
import { makePrivateFolder, PRIVATE_FILE, type DataPaths } from '../os/paths';
import { tryReplaceFile } from '../os/replace-file';
import { sessionIds } from './files';
import { liveSessions } from './liveness';
import { readStoredSession, type StoredSession } from './stored-session';

/** Older journals are taken to be as the index has them. Only pruning looks at them all. */
const NEWEST_CHECKED = 100;
/** Health is judged by rules that change with the version, so another version's facts are worked out again. */
const JUDGED_BY = `${version}-${STATE_VERSION}`;

/** What lists and searches need of a session that has been read to its end. */
export interface SessionFacts {
  client: ClientIdentity;
  health: Pick<Health, 'level' | 'rule' | 'reason'>;
  messages: number;
  lastTime: number;
  /** As the server named itself last, and every version that it showed. */
  server?: Implementation;
  versions: (string | null)[];
}

export interface ListedSession extends StoredSession {
  /** A finished session has them from its first reading on, which also gave its inventories to the history. */
  facts?: SessionFacts;
  /** Why it cannot be read. */
  problem?: string;
}

/**
 * Every session in a data folder. What is known of the finished ones is kept in an index, so that no process opens
 * a journal that it does not need. Lines are only added to it, and a later one replaces an earlier.
 */
export class SessionList {
  readonly #file: string;
  readonly #sessions = new Map<string, ListedSession>();
  readonly #unsaved = new Set<string>();
  readonly #provisional = new WeakSet<SessionFacts>();
  #linesInFile?: number;
  liveCount = 0;

  constructor(readonly paths: DataPaths) {
    this.#file = join(paths.cache, 'sessions.index');
  }

  /** Oldest first. `alsoLive` are sessions that the caller knows to be live. */
  scan(alsoLive: Iterable<string> = []): ListedSession[] {
    this.#linesInFile ??= this.#load();
    const live = new Set([...liveSessions(this.paths), ...alsoLive]);
    this.liveCount = live.size;
    const ids = sessionIds(this.paths);
    const sessions = ids.flatMap((id, at) => {
      const known = this.#sessions.get(id);
      const mayHaveChanged = !known || known.live || live.has(id) || at >= ids.length - NEWEST_CHECKED;
      return (mayHaveChanged ? this.#refresh(id, live.has(id)) : known) ?? [];
    });
    if (this.#sessions.size > sessions.length) {
      this.#sessions.clear();
      for (const session of sessions) this.#sessions.set(session.id, session);
    }
    this.save();
    return sessions;
  }

  /** For work that must be exact, looks at every journal again. */
  rescanAll(): ListedSession[] {
    return this.scan().flatMap(({ id, live }) => this.#refresh(id, live) ?? []);
  }

  #refresh(id: string, isLive: boolean): ListedSession | undefined {
    const known = this.#sessions.get(id);
    const session: ListedSession | undefined = readStoredSession(this.paths, id, known);
    if (!session) return undefined;
    if (session !== known || session.live !== isLive) {
      // A live session keeps its last facts until it is read again.
      const facts = isLive ? known?.facts : undefined;
      this.#sessions.set(id, Object.assign(session, { live: isLive, facts, problem: undefined }));
      this.#unsaved.add(id);
    }
    return session;
  }

  /** Unless they are final, the next process works them out again. */
  note(session: ListedSession, facts: SessionFacts, areFinal: boolean): void {
    session.facts = facts;
    if (areFinal) this.#unsaved.add(session.id);
    else this.#provisional.add(facts);
  }

  /** The index is a cache, so nothing is lost if it cannot be written. */
  save(): void {
    const linesOf = (sessions: (ListedSession | undefined)[]) =>
      sessions.flatMap((session) => {
        if (!session?.header || session.live) return [];
        const { id, header, journalBytes, changedAt } = session;
        const facts = session.facts && !this.#provisional.has(session.facts) ? session.facts : undefined;
        return `\n${JSON.stringify({ id, header, journalBytes, changedAt, facts, by: JUDGED_BY })}`;
      });
    const added = linesOf(Array.from(this.#unsaved, (id) => this.#sessions.get(id)));
    this.#unsaved.clear();
    if (this.#linesInFile === undefined) return;
    this.#linesInFile += added.length;
    if (this.#linesInFile > 1.2 * this.#sessions.size + NEWEST_CHECKED) {
      const all = linesOf([...this.#sessions.values()]);
      this.#linesInFile = all.length;
      tryReplaceFile(this.#file, [all.join('')]);
    } else if (added.length > 0) {
      attempt(() => {
        makePrivateFolder(this.paths.cache);
        appendFileSync(this.#file, added.join(''), { mode: PRIVATE_FILE });
      });
    }
  }

  #load(): number {
    const lines = (attempt(() => readFileSync(this.#file, 'utf8')) ?? '').split('\n');
    for (const line of lines) {
      const saved = tryParseJson(line) as (ListedSession & { by: string }) | null | undefined;
      if (typeof saved?.header?.serverId !== 'string' || typeof saved.journalBytes !== 'number') continue;
      const { id, header, journalBytes, changedAt, facts, by } = saved;
      this.#sessions.set(id, {
        id,
        header,
        journalBytes,
        changedAt,
        live: false,
        facts: by === JUDGED_BY ? facts : undefined,
      });
    }
    return lines.length;
  }
}
