import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UNKNOWN_CLIENT } from '../../../shared/clients/identity';
import { asArray, asObject, isSameJson, tryParseJson } from '../../../shared/common/json';
import { mayBeSameServer, originIn, type KnownEntry, type ServerId } from '../../../shared/servers/identity';
import { attempt } from '../os/attempt';
import type { DataPaths } from '../os/paths';
import { replaceOwnFile } from '../os/replace-file';

const FORMAT = 1;

/** An entry was renamed, or edited to run another program. What `from` had until then belongs to `to` as well. */
export interface IdChange {
  from: ServerId;
  to: ServerId;
  time: number;
}

export interface Identities {
  /** As they were last seen. */
  entries: KnownEntry[];
  changes: IdChange[];
}

const fileOf = ({ root }: DataPaths) => join(root, 'identities.json');

export function readIdentities(paths: DataPaths): Identities {
  const { entries, changes } = asObject(attempt(() => tryParseJson(readFileSync(fileOf(paths), 'utf8'))));
  const having = (list: unknown, ...fields: string[]) =>
    asArray(list).filter((item) => fields.every((field) => typeof asObject(item)[field] === 'string'));
  return {
    entries: having(entries, 'id', 'serverId') as KnownEntry[],
    changes: having(changes, 'from', 'to') as IdChange[],
  };
}

export function updateIdentities(paths: DataPaths, change: (current: Identities) => Identities): void {
  const current = readIdentities(paths);
  const next = change(current);
  if (!isSameJson(current, JSON.parse(JSON.stringify(next))))
    replaceOwnFile(fileOf(paths), [`${JSON.stringify({ format: FORMAT, ...next }, null, 2)}\n`]);
}

/** The servers whose entries have been edited or renamed between two looks. */
export function changesBetween(before: KnownEntry[], now: KnownEntry[], time: number): IdChange[] {
  const isIn = (entries: KnownEntry[], { id }: KnownEntry) => entries.some((other) => other.id === id);
  const placeOf = ({ client, file, project, serverId }: KnownEntry) =>
    JSON.stringify([client, file, project, originIn(serverId)]);
  const gone = before.filter((entry) => !isIn(now, entry));
  const added = now.filter((entry) => !isIn(before, entry));
  const renamedFrom = (entry: KnownEntry) => {
    const inSamePlace = (other: KnownEntry) => placeOf(other) === placeOf(entry);
    const [only, ...more] = gone.filter(inSamePlace);
    return more.length === 0 && added.filter(inSamePlace).length === 1 ? only : undefined;
  };
  return now.flatMap((entry) => {
    const from = (before.find(({ id }) => id === entry.id) ?? renamedFrom(entry))?.serverId;
    const isChange = from && from !== entry.serverId && originIn(from) && originIn(entry.serverId);
    return isChange ? { from, to: entry.serverId, time } : [];
  });
}

/** Whether the entry now runs a program that was already a server of its own, and so has nothing to inherit. */
export function leadsToOtherServer({ entries, changes }: Identities, { from, to }: IdChange): boolean {
  // The same edit is often made in one client after another.
  const isRepeated = changes.some((earlier) => earlier.from === from && earlier.to === to);
  return originIn(from) !== originIn(to) && !isRepeated && entries.some(({ serverId }) => serverId === to);
}

/** A server's id and those that it had before, each with the time until which it counts. */
export function idsThroughTime(changes: IdChange[], id: ServerId): Map<ServerId, number> {
  const ids = new Map([[id, Infinity]]);
  for (const { from, to, time } of changes.toSorted((a, b) => b.time - a.time))
    if (!ids.has(from) && [...ids].some(([one, until]) => mayBeSameServer(one, to) && time <= until))
      ids.set(from, time);
  return ids;
}

/** Tells whether something that was recorded under an id, at some time, is of this server. */
export function belongingTo(
  changes: IdChange[],
  id: ServerId,
): (recordedAs: ServerId, time: number) => boolean {
  const ids = [...idsThroughTime(changes, id)];
  return (recordedAs, time) => ids.some(([one, until]) => time <= until && mayBeSameServer(one, recordedAs));
}

/** The entry that a tap was started from, as far as its server, its client and its folder tell. */
export function entryOfTap<Entry extends KnownEntry>(
  tap: { serverId: ServerId; client: string; folder?: string; startedAt?: number },
  entries: Entry[],
  changes: IdChange[],
): Entry | undefined {
  const candidates = entries.filter(
    ({ serverId, client, attached, overriddenBy }) =>
      attached &&
      !overriddenBy &&
      [client, UNKNOWN_CLIENT].includes(tap.client) &&
      belongingTo(changes, serverId)(tap.serverId, tap.startedAt ?? 0),
  );
  const only = candidates.length === 1 ? candidates[0] : undefined;
  return (
    candidates.find(({ project }) => project === tap.folder) ??
    candidates.find(({ project }) => !project) ??
    only
  );
}
