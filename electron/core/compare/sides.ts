import type { Change } from '../../../shared/changes/change';
import { DeckError } from '../../../shared/common/errors';
import type { JsonObject } from '../../../shared/common/json';
import { describeUnequalClients, isEquallyAskable } from '../../../shared/compare/askable';
import { diffInventories } from '../../../shared/compare/inventory';
import { CALLS_NOT_COMPARED, type Impact, type Report } from '../../../shared/compare/report';
import { parseSide, PREVIOUS } from '../../../shared/compare/side';
import { readSnapshot, snapshotOf } from '../../../shared/compare/snapshot';
import type { Inventory } from '../../../shared/inventory/inventory';
import { mapLists } from '../../../shared/inventory/lists';
import type { ServerId } from '../../../shared/servers/identity';
import { journalFile } from '../os/paths';
import type { SessionCatalogue } from '../sessions/catalogue';
import type { IndexedSession } from '../sessions/indexed-session';
import type { ListedSession } from '../sessions/session-list';
import { isOwnRun, newestFirst } from '../sessions/stored-session';
import type { RecordedCalls, Recording } from './read-calls';
import type { SessionDiff } from './session-diff';

/** Recorded calls are taken from this many of a server's latest sessions. */
const SESSIONS_CHECKED = 50;

/** One side of a comparison. */
export interface Side {
  label: string;
  /** A snapshot does not say. */
  serverId?: ServerId;
  inventory: Inventory;
  /** The capabilities of the client that was shown it. A snapshot does not say. */
  declared?: JsonObject;
  recording?: Recording;
  lacksPayloads?: true;
}

const labelOf = (name: string, { server }: Inventory) => `${name} ${server?.version ?? ''}`.trim();

/** A session as its client last saw it, or the run of it that has this number. */
async function sessionSide({ id, serverId, tail, state }: IndexedSession, run?: number): Promise<Side> {
  const { readInventory } = await import('../sessions/read-inventory');
  const seen = state.inventories.findLast((inventory) => inventory.run <= (run ?? Infinity));
  if (run !== undefined && (!seen || run > seen.through))
    throw new DeckError('not-found', `Session ${id} has no run ${run} that connected`);
  const unseen = { lists: mapLists(() => ({ items: [], coverage: 'unseen' as const, outdated: false })) };
  const inventory = seen ? readInventory(tail.file, { ...seen, lists: seen.offered ?? seen.lists }) : unseen;
  const label = labelOf(tail.header?.name ?? id, inventory) + (run === undefined ? '' : `, run ${run}`);
  const { lacksPayloads } = state;
  return {
    label,
    serverId,
    inventory,
    lacksPayloads,
    declared: seen?.declared,
    recording: { file: tail.file, run },
  };
}

async function historySide(catalogue: SessionCatalogue, serverId: ServerId, wanted: string): Promise<Side> {
  const { name, entries } = await catalogue.historyOf(serverId);
  const entry =
    wanted === PREVIOUS ? catalogue.history.previous(serverId) : entries.find(({ id }) => id === wanted);
  if (!entry) {
    const held =
      wanted !== PREVIOUS ? 'no such entry' : entries.length > 0 ? 'only one inventory' : 'no inventory';
    throw new DeckError('not-found', `${name} has ${held} in its history`);
  }
  const inventory = catalogue.history.inventory(serverId, entry.content);
  return { label: entry.label ?? labelOf(name, inventory), serverId, inventory, declared: entry.declared };
}

/** The other recordings of the first side's server at its version. A snapshot's server goes by what it calls itself. */
async function otherRecordings(catalogue: SessionCatalogue, before: Side, after: Side): Promise<Recording[]> {
  const { name, version = null } = before.inventory.server ?? {};
  const isCandidate = (session: ListedSession) =>
    isOwnRun(session) &&
    ![before, after].some(({ recording }) => recording?.file === journalFile(catalogue.paths, session.id));
  const matching = async (sessions: ListedSession[]) => {
    const candidates = sessions.filter(isCandidate);
    await catalogue.readFacts(candidates);
    return candidates.filter(
      ({ facts }) => facts?.versions.includes(version) && (before.serverId || facts.server?.name === name),
    );
  };
  const known = before.serverId ?? after.serverId;
  const own = known === undefined ? [] : await matching(catalogue.sessionsOf(known));
  const hasNoCalls =
    before.serverId === undefined && !own.some(({ header }) => header?.control === 'attached');
  const found = hasNoCalls ? await matching(newestFirst(catalogue.list.scan())) : own;
  return found.slice(0, SESSIONS_CHECKED).map(({ id }) => ({ file: journalFile(catalogue.paths, id) }));
}

export type Sides = ReturnType<typeof createSides>;

/**
 * Reads and compares the sides that are on disk or have been opened. Two snapshots need nothing that reads
 * recordings, so all of that is loaded on demand.
 */
export function createSides(openCatalogue: () => Promise<SessionCatalogue>) {
  const opened = new Map<string, Side & { source: string }>();
  /** The calls of a replay's original: how many it had then, and which of those were not sent. */
  const replays = new Map<string, { count: number; skipped: number[] }>();

  /** The same file gets the same id when it is opened again. */
  function keep(side: Side, source: string): string {
    const [same] =
      [...opened].find(([, other]) => other.label === side.label && other.source === source) ?? [];
    const id = same ?? `#${Date.now().toString(36)}${opened.size}`;
    opened.set(id, { ...side, source });
    return id;
  }

  async function sideOf(text: string): Promise<Side> {
    const parsed = parseSide(text);
    if (parsed.kind === 'history') return historySide(await openCatalogue(), parsed.server, parsed.entry);
    if (parsed.kind === 'word' && !/[\\/]/.test(text))
      return sessionSide(await (await openCatalogue()).open(parsed.word), parsed.run);
    const side = opened.get(text);
    if (!side) throw new DeckError('not-found', 'That side is no longer there. Pick another');
    return side;
  }

  async function callsOf(text: string, muted?: string[]): Promise<RecordedCalls> {
    const { recording, label } = await sideOf(text);
    if (!recording)
      throw new DeckError('no-calls', `${label} is a snapshot, which holds no calls. Give a session`);
    return (await import('./read-calls')).readCalls(recording, muted);
  }

  async function diffCalls(before: string, after: string, muted?: string[]): Promise<SessionDiff> {
    const { SessionDiff } = await import('./session-diff');
    const { count, skipped } = replays.get(`${before} ${after}`) ?? {};
    const original = await callsOf(before, muted);
    return new SessionDiff(
      { ...original, calls: original.calls.slice(0, count) },
      await callsOf(after, muted),
      skipped,
    );
  }

  async function impactsOn(before: Side, after: Side, changes: Change[]): Promise<Impact[]> {
    if (!changes.some(({ kind, severity }) => kind === 'tool' && severity !== 'compatible')) return [];
    const isKnown = before.serverId !== undefined || before.inventory.server !== undefined;
    const others = isKnown ? await otherRecordings(await openCatalogue(), before, after) : [];
    const recordings = [...(before.recording ? [before.recording] : []), ...others];
    if (recordings.length === 0) return [];
    return (await import('./check-calls')).checkCalls(recordings, before.inventory, after.inventory, changes);
  }

  return {
    sideOf,
    diffCalls,

    /** `json` spares a caller that has parsed the text already from doing it twice. */
    openSnapshot: (label: string, text: string, json?: unknown) =>
      keep({ label, inventory: json ? snapshotOf(json, label) : readSnapshot(text, label) }, text),

    /** A journal that is not among the recordings. */
    async openJournal(label: string, file: string): Promise<string> {
      const [{ IndexedSession }, { paths }] = await Promise.all([
        import('../sessions/indexed-session'),
        openCatalogue(),
      ]);
      const session = new IndexedSession(paths, label, file);
      await session.tail.catchUp();
      return keep(await sessionSide(session), file);
    },

    /** What a fresh copy must be told to be shown the same. Of a server's history, the latest entry counts. */
    async declaredTo(text: string): Promise<Side['declared']> {
      const parsed = parseSide(text);
      if (parsed.kind !== 'history' || parsed.entry !== PREVIOUS) return (await sideOf(text)).declared;
      const { entries } = await (await openCatalogue()).historyOf(parsed.server);
      return entries.toSorted((a, b) => b.lastSeen - a.lastSeen)[0]?.declared;
    },

    async hasCalls(text: string): Promise<boolean> {
      const { calls, lacksPayloads } = await callsOf(text);
      return calls.length > 0 || Boolean(lacksPayloads);
    },

    async replayRequests(text: string) {
      const { inventory, declared, label } = await sideOf(text);
      const requests = (await import('./read-calls')).requestsToReplay(await callsOf(text));
      return { requests, declared, label, tools: inventory.lists.tools.items };
    },

    /** So that calls that were skipped, or made since, do not show as missing from the replay. */
    noteReplay(before: string, after: string, count: number, skipped: number[]): void {
      replays.set(`${before} ${after}`, { count, skipped });
    },

    /** With `calls`, two recordings are also compared call by call. */
    async compare(beforeText: string, afterText: string, calls?: { muted?: string[] }): Promise<Report> {
      const [before, after] = [await sideOf(beforeText), await sideOf(afterText)];
      const diff = diffInventories(before.inventory, after.inventory);
      const [a, b] = [before, after].map(({ declared }) => declared && Object.keys(declared));
      const notes = [
        ...diff.notes,
        ...(a && b && diff.changes.length > 0 && !isEquallyAskable(a, b)
          ? [describeUnequalClients(a, b)]
          : []),
        ...(before.lacksPayloads || after.lacksPayloads ? [CALLS_NOT_COMPARED] : []),
      ];
      const impacts = await impactsOn(before, after, diff.changes);
      const ofCalls =
        calls && before.recording && after.recording
          ? await diffCalls(beforeText, afterText, calls.muted)
          : undefined;
      const changes = diff.changes.concat(ofCalls?.changes() ?? []);
      notes.push(...(ofCalls?.notes() ?? []));
      return { ...diff, changes, notes, impacts, labels: [before.label, after.label] };
    },
  };
}
