import { appendFileSync, readFileSync, statSync } from 'node:fs';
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
import { readStoredSession } from './read-stored-session';
import type { StoredSession } from './stored-session';

/** Older journals are taken to be as the index has them. Only pruning looks at them all. */
const NEWEST_CHECKED = 100;
const COARSEST_CLOCK_MS = 2000;
const MOST_LINES_PER_SESSION = 1.2;
const ID_START = '{"id":"'.length;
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
  /** A line of the index is parsed only once its session is wanted. */
  readonly #sessions = new Map<string, ListedSession | string>();
  readonly #unsaved = new Set<ListedSession>();
  readonly #provisional = new WeakSet<SessionFacts>();
  #linesInFile?: number;
  #folder?: { changedAt: number; ids: string[] };

  constructor(readonly paths: DataPaths) {
    this.#file = join(paths.cache, 'sessions.index');
  }

  /** Oldest first. `alsoLive` are sessions that the caller knows to be live. */
  scan(alsoLive: Iterable<string> = []): ListedSession[] {
    return this.#scan(alsoLive, () => true);
  }

  /** Those of the servers with one of these names, and perhaps some more. */
  scanFor(names: string[]): ListedSession[] {
    const starts = names.map((name) => JSON.stringify(name).slice(0, -1));
    return this.#scan([], (line) => starts.some((start) => line.includes(start)));
  }

  /** For work that must be exact, looks at every journal again. */
  rescanAll(): ListedSession[] {
    return this.scan().flatMap((session) => this.#refresh(session.id, session, session.live) ?? []);
  }

  /** Unless they are final, the next process works them out again. */
  note(session: ListedSession, facts: SessionFacts, areFinal: boolean): void {
    session.facts = facts;
    if (areFinal) this.#unsaved.add(session);
    else this.#provisional.add(facts);
  }

  /** The index is a cache, so nothing is lost if it cannot be written. */
  save(): void {
    const added = [...this.#unsaved].flatMap((session) => this.#lineOf(session));
    this.#unsaved.clear();
    if (this.#linesInFile === undefined) return;
    this.#linesInFile += added.length;
    if (this.#linesInFile > MOST_LINES_PER_SESSION * (this.#sessions.size + NEWEST_CHECKED)) {
      const all = [...this.#sessions.values()].flatMap((session) => this.#lineOf(session));
      this.#linesInFile = all.length;
      tryReplaceFile(this.#file, [all.join('\n')]);
    } else if (added.length > 0) {
      attempt(() => {
        makePrivateFolder(this.paths.cache);
        // The newline goes first, so that a line that was cut short swallows no other.
        appendFileSync(this.#file, `\n${added.join('\n')}`, { mode: PRIVATE_FILE });
      });
    }
  }

  #scan(alsoLive: Iterable<string>, isWanted: (line: string) => boolean): ListedSession[] {
    this.#linesInFile ??= this.#load();
    const live = new Set([...liveSessions(this.paths), ...alsoLive]);
    const ids = this.#ids();
    const sessions: ListedSession[] = [];
    ids.forEach((id, at) => {
      const saved = this.#sessions.get(id);
      if (typeof saved === 'string' && !isWanted(saved)) return;
      const known = typeof saved === 'string' ? parseLine(saved) : saved;
      const mayHaveChanged = !known || known.live || live.has(id) || at >= ids.length - NEWEST_CHECKED;
      const session = mayHaveChanged ? this.#refresh(id, known, live.has(id)) : known;
      if (!session) return;
      this.#sessions.set(id, session);
      sessions.push(session);
    });
    if (this.#sessions.size > ids.length) {
      const present = new Set(ids);
      for (const id of this.#sessions.keys()) if (!present.has(id)) this.#sessions.delete(id);
    }
    this.save();
    return sessions;
  }

  /** The folder is read again only if it has changed, or could still do so within the same tick of its clock. */
  #ids(): string[] {
    const changedAt = attempt(() => statSync(this.paths.sessions).mtimeMs) ?? Infinity;
    if (changedAt === this.#folder?.changedAt) return this.#folder.ids;
    const isSettled = Date.now() - changedAt > COARSEST_CLOCK_MS;
    const ids = sessionIds(this.paths);
    this.#folder = isSettled ? { changedAt, ids } : undefined;
    return ids;
  }

  #refresh(id: string, known: ListedSession | undefined, live: boolean): ListedSession | undefined {
    const stored = readStoredSession(this.paths, id, known);
    if (!stored || (stored === known && known.live === live)) return stored;
    // A live session keeps its last facts until it is read again.
    const session = { ...stored, live, facts: live ? known?.facts : undefined, problem: undefined };
    this.#sessions.set(id, session);
    this.#unsaved.add(session);
    return session;
  }

  #lineOf(session: ListedSession | string): string | [] {
    if (typeof session === 'string') return session;
    const { id, header, journalBytes, changedAt, live } = session;
    const facts = session.facts && !this.#provisional.has(session.facts) ? session.facts : undefined;
    return header && !live
      ? JSON.stringify({ id, header, journalBytes, changedAt, facts, by: JUDGED_BY })
      : [];
  }

  #load(): number {
    const lines = (attempt(() => readFileSync(this.#file, 'utf8')) ?? '').split('\n');
    for (const line of lines)
      if (line.endsWith('"}')) this.#sessions.set(line.slice(ID_START, line.indexOf('"', ID_START)), line);
    return lines.length;
  }
}

function parseLine(line: string): ListedSession | undefined {
  const saved = tryParseJson(line) as (ListedSession & { by: string }) | undefined;
  if (typeof saved?.header?.serverId !== 'string' || typeof saved.journalBytes !== 'number') return undefined;
  const { id, header, journalBytes, changedAt, facts, by } = saved;
  return { id, header, journalBytes, changedAt, live: false, facts: by === JUDGED_BY ? facts : undefined };
}
