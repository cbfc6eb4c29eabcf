import { DeckError } from '../../../shared/common/errors';
import type { JsonObject } from '../../../shared/common/json';
import { describeUnequalClients, isEquallyAskable } from '../../../shared/compare/askable';
import type { HistoryEntry } from '../../../shared/compare/history';
import { diffInventories } from '../../../shared/compare/inventory';
import { CALLS_NOT_COMPARED, type Report } from '../../../shared/compare/report';
import type { SessionSummary } from '../../../shared/health/session-summary';
import type { Inventory } from '../../../shared/inventory/inventory';
import { mapLists } from '../../../shared/inventory/lists';
import type { History } from '../sessions/history';
import type { IndexedSession } from '../sessions/indexed-session';
import { readInventory } from '../sessions/read-inventory';
import type { Recording } from './read-calls';

/** Recorded calls are taken from this many of a server's latest sessions. */
const SESSIONS_CHECKED = 50;

/** One side of a comparison. */
export interface Side {
  label: string;
  /** The server, if we know it by name. */
  name?: string;
  inventory: Inventory;
  /** The capabilities of the client that was shown it. A snapshot does not say. */
  declared?: JsonObject;
  recording?: Recording;
  lacksPayloads?: true;
}

export type RecordedSide = Side & { recording: Recording };

/** Asked for only when there are calls to look for, since it reads every recording. */
type ListSessions = () => Promise<{ sessions: SessionSummary[] }>;

/** `SESSION` or `SESSION.RUN`. */
export function splitRun(word: string): [session: string, run?: number] {
  const [, session = word, run] = /^([\w-]+)\.(\d+)$/.exec(word) ?? [];
  return [session, run === undefined ? undefined : Number(run)];
}

const labelOf = (name: string, { server }: Inventory) => `${name} ${server?.version ?? ''}`.trim();

/** A session as its client last saw it, or the run of it that has this number. */
export function sessionSide({ id, tail, state }: IndexedSession, run?: number): RecordedSide {
  const name = tail.header?.name ?? id;
  const seen = state.inventories.findLast((inventory) => inventory.run <= (run ?? Infinity));
  if (run !== undefined && (!seen || run > seen.through))
    throw new DeckError('not-found', `Session ${id} has no run ${run} that connected`);
  const unseen = { lists: mapLists(() => ({ items: [], coverage: 'unseen' as const, outdated: false })) };
  const inventory = seen ? readInventory(tail.file, { ...seen, lists: seen.offered ?? seen.lists }) : unseen;
  const label = labelOf(name, inventory) + (run === undefined ? '' : `, run ${run}`);
  return {
    label,
    name,
    inventory,
    declared: seen?.declared,
    lacksPayloads: state.lacksPayloads,
    recording: { file: tail.file, run },
  };
}

export function historySide(history: History, name: string, entry: HistoryEntry): Side {
  const inventory = history.inventory(name, entry.content);
  return {
    label: entry.label ?? labelOf(name, inventory),
    name,
    inventory,
    declared: entry.declared,
  };
}

/** The calls to try against the new schemas: the first side's own, or else those recorded for its server. */
async function recordingsFor(before: Side, after: Side, list: ListSessions): Promise<Recording[]> {
  const known = before.inventory.server;
  const { sessions } = before.name === undefined && !known ? { sessions: [] } : await list();
  const isOfBefore = ({ name, server, comparable }: SessionSummary) =>
    (before.name === undefined ? server?.name === known?.name : name === before.name) &&
    [server, ...comparable].some((one) => one?.version === known?.version);
  const others = sessions.filter(
    (session) =>
      !session.imported &&
      isOfBefore(session) &&
      ![before, after].some(({ recording }) => recording?.file === session.file),
  );
  return [
    ...(before.recording ? [before.recording] : []),
    ...others.slice(0, SESSIONS_CHECKED).map(({ file }) => ({ file })),
  ];
}

export async function compareSides(before: Side, after: Side, list: ListSessions): Promise<Report> {
  const diff = diffInventories(before.inventory, after.inventory);
  const mayBreakCalls = diff.changes.some(
    ({ kind, severity }) => kind === 'tool' && severity !== 'compatible',
  );
  const recordings = mayBreakCalls ? await recordingsFor(before, after, list) : [];
  // The validator is loaded only when there is something to check.
  const impacts =
    recordings.length > 0
      ? await (
          await import('./check-calls')
        ).checkCalls(recordings, before.inventory, after.inventory, diff.changes)
      : [];
  const [a, b] = [before, after].map(({ declared }) => declared && Object.keys(declared));
  const notes = [
    ...diff.notes,
    ...(a && b && diff.changes.length > 0 && !isEquallyAskable(a, b) ? [describeUnequalClients(a, b)] : []),
    ...(before.lacksPayloads || after.lacksPayloads ? [CALLS_NOT_COMPARED] : []),
  ];
  return { ...diff, notes, labels: [before.label, after.label], impacts };
}
