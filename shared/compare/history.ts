import type { JsonObject } from '../json';
import type { Era } from '../protocol/messages';
import type { Severity } from './change';

/** One time that a server showed an inventory. */
export interface Sighting {
  /** Names the stored inventory. */
  content: string;
  session: string;
  run: number;
  time: number;
  version?: string;
  era: Era;
  client: string;
  clientCapabilities: string[];
  /** The same in full, to tell a fresh copy that is compared with it. */
  declared?: JsonObject;
  commit?: string;
}

export interface HistoryEntry extends Sighting {
  /** The session and run that first showed it. */
  id: string;
  label?: string;
  lastSeen: number;
  tools?: number;
  /** The entry before it for the same era and client capabilities. */
  previous?: string;
  counts?: Record<Severity, number>;
  /** The first few changes. */
  summary: string[];
  changedTools: boolean;
}

export interface ServerHistory {
  name: string;
  /** Oldest first. */
  entries: HistoryEntry[];
  lookedAt: number;
}

/** A server that adds tools just after its handshake has one inventory, not two. */
export const SETTLING_MS = 5000;

/** Lists vary with the era and with what the client can do, so only like is compared with like. */
export const laneOf = ({ era, clientCapabilities }: Sighting) => `${era} ${String(clientCapabilities)}`;

/** In order of time, without those that their own run replaced at once. */
export function settledSightings(sightings: Sighting[]): Sighting[] {
  const ordered = sightings.toSorted((a, b) => a.time - b.time);
  const nextInRun = new Map<string, number>();
  return ordered
    .toReversed()
    .filter(({ session, run, time }) => {
      const next = nextInRun.get(`${session} ${run}`) ?? Infinity;
      nextInRun.set(`${session} ${run}`, time);
      return next - time >= SETTLING_MS;
    })
    .reverse();
}
