import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { identifyClient } from '../../../shared/clients/identity';
import { countBySeverity } from '../../../shared/compare/change';
import {
  laneOf,
  settledSightings,
  type HistoryEntry,
  type ServerHistory,
  type Sighting,
} from '../../../shared/compare/history';
import { diffInventories } from '../../../shared/compare/inventory';
import { DeckError } from '../../../shared/errors';
import type { Inventory } from '../../../shared/inventory/inventory';
import { mapLists } from '../../../shared/inventory/lists';
import { asObject, sortedJson, tryParseJson } from '../../../shared/json';
import { attempt } from '../attempt';
import { digestOf } from '../digest';
import { makePrivateFolder, PRIVATE_FILE, type DataPaths } from '../paths';
import type { IndexedSession } from '../sessions/indexed-session';
import { readInventory } from '../sessions/read-inventory';

const HISTORY_FORMAT = 1;
const SUMMARY_LENGTH = 5;

/** A line of a server's log. Lines are only ever added, so any number of processes can write at once. */
type Line = { format: number; server: string } & (
  { seen: Sighting; stamp: string } | { entry: string; label: string } | { lookedAt: number }
);

interface Log {
  size: number;
  /** A full disk cut its last line short, which would swallow the next one. */
  isTorn: boolean;
  lines: Line[];
  stamps: Set<string>;
  history?: ServerHistory;
}

const seenLists = ({ lists }: Inventory) =>
  Object.values(lists).filter(({ coverage }) => coverage !== 'unseen').length;

/** Every distinct inventory of every server, kept apart from the recordings so that it outlives them. */
export class History {
  readonly #logs = new Map<string, Log>();

  constructor(readonly paths: DataPaths) {}

  /** Takes from a session whatever is not kept yet. */
  harvest({ id: session, tail, digest }: IndexedSession): void {
    const server = tail.header?.name;
    if (server === undefined || tail.header?.imported) return;
    for (const found of digest.inventories.flatMap((inventory) => [
      ...(inventory.superseded ?? []),
      inventory,
    ])) {
      // A list that failed or stops short counts as not seen, and must not cost the others their place.
      const whole = Object.entries(found.offered ?? found.lists).filter(
        ([, { paging, error }]) => paging.nextCursor === undefined && !error,
      );
      const seen = { ...found, lists: Object.fromEntries(whole) };
      const lists = Object.values(seen.lists);
      if (lists.length === 0) continue;
      const stamp = `${session} ${String(lists.map(({ pages }) => pages[0]?.place.offset))}`;
      if (this.#log(server).stamps.has(stamp)) continue;

      const read = readInventory(tail.file, seen);
      const inventory = { ...read, lists: mapLists((kind) => ({ ...read.lists[kind], outdated: false })) };
      const content = digestOf(sortedJson(inventory));
      this.#store(server, content, inventory);
      const time = Math.max(seen.time, ...lists.map(({ listedAt }) => listedAt));
      const { run, era, commit, clientCapabilities = [] } = seen;
      const sighting = {
        content,
        session,
        run,
        time,
        version: seen.server?.version,
        era,
        client: identifyClient(digest.client).label,
        clientCapabilities,
        commit,
      };
      this.#append(server, { seen: sighting, stamp });
    }
  }

  of(name: string): ServerHistory {
    const log = this.#log(name);
    return (log.history ??= this.#assemble(name, log.lines));
  }

  all(): ServerHistory[] {
    const folders = attempt(() => readdirSync(this.paths.history)) ?? [];
    return folders.flatMap((folder) => {
      const first = attempt(
        () => readFileSync(join(this.paths.history, folder, 'log.ndjson'), 'utf8').split('\n', 1)[0],
      );
      const { server } = asObject(tryParseJson(first ?? ''));
      return typeof server === 'string' ? this.of(server) : [];
    });
  }

  inventory(name: string, content: string): Inventory {
    const text = attempt(() => readFileSync(join(this.#folder(name), `${content}.json`), 'utf8'));
    if (text === undefined) throw new DeckError('not-found', `That entry of the history of ${name} is gone`);
    return JSON.parse(text) as Inventory;
  }

  label(name: string, entry: string, label: string): void {
    if (!this.of(name).entries.some(({ id }) => id === entry))
      throw new DeckError('not-found', `The history of ${name} has no such entry`);
    this.#append(name, { entry, label });
  }

  /** The distinct inventory before the latest, for the same era and client capabilities if there is one. */
  previous(name: string): HistoryEntry | undefined {
    const [latest, ...earlier] = this.of(name).entries.toSorted((a, b) => b.lastSeen - a.lastSeen);
    if (!latest) return undefined;
    // Another client's view of the same build is an entry of its own, but no earlier inventory.
    const differs = ({ version, content }: HistoryEntry) =>
      version !== latest.version ||
      diffInventories(this.inventory(name, content), this.inventory(name, latest.content)).changes.length > 0;
    return earlier.find((entry) => laneOf(entry) === laneOf(latest)) ?? earlier.find(differs);
  }

  /** Whether its tools have changed since the user last looked. */
  hasNews(name: string): boolean {
    const { entries, lookedAt } = this.of(name);
    return entries.some(({ changedTools, time }) => changedTools && time > lookedAt);
  }

  markLooked(name: string): void {
    if (this.hasNews(name)) this.#append(name, { lookedAt: Date.now() });
  }

  #folder(name: string): string {
    return join(this.paths.history, digestOf(name));
  }

  #store(name: string, content: string, inventory: Inventory): void {
    const file = join(this.#folder(name), `${content}.json`);
    if (existsSync(file)) return;
    makePrivateFolder(this.#folder(name));
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(inventory), { mode: PRIVATE_FILE });
    renameSync(`${file}.${process.pid}`, file);
  }

  #append(server: string, fields: object): void {
    const file = join(this.#folder(server), 'log.ndjson');
    const line = { format: HISTORY_FORMAT, server, ...fields } as Line;
    const log = this.#log(server);
    const text = `${log.isTorn ? '\n' : ''}${JSON.stringify(line)}\n`;
    appendFileSync(file, text, { mode: PRIVATE_FILE });
    log.size += Buffer.byteLength(text);
    log.isTorn = false;
    log.lines.push(line);
    log.history = undefined;
    if ('stamp' in line) log.stamps.add(line.stamp);
  }

  #log(name: string): Log {
    const file = join(this.#folder(name), 'log.ndjson');
    const size = attempt(() => statSync(file, { throwIfNoEntry: false })?.size) ?? 0;
    let log = this.#logs.get(name);
    if (log?.size !== size) {
      const texts = size === 0 ? [] : readFileSync(file, 'utf8').split('\n');
      const parsed = texts.map(tryParseJson);
      const lines = parsed.filter((line): line is Line => asObject(line).format === HISTORY_FORMAT);
      this.#logs.set(
        name,
        (log = {
          size,
          isTorn: Boolean(texts.at(-1)),
          lines,
          stamps: new Set(lines.flatMap((line) => ('stamp' in line ? line.stamp : []))),
        }),
      );
    }
    return log;
  }

  #assemble(name: string, lines: Line[]): ServerHistory {
    const labels = new Map(
      lines.flatMap((line) => ('label' in line ? [[line.entry, line.label] as const] : [])),
    );
    const entries: HistoryEntry[] = [];
    const latest = new Map<
      string,
      { entry: HistoryEntry; known: Inventory; lists: number; contents: Set<string> }
    >();

    for (const sighting of settledSightings(lines.flatMap((line) => ('seen' in line ? line.seen : [])))) {
      const last = latest.get(laneOf(sighting));
      if (last?.contents.has(sighting.content)) {
        last.entry.lastSeen = sighting.time;
        continue;
      }
      const inventory = attempt(() => this.inventory(name, sighting.content));
      if (!inventory) continue;
      const { changes = [] } = last ? diffInventories(last.known, inventory) : {};
      // A list that this client did not ask for is still as it was last seen.
      const known = {
        ...inventory,
        lists: mapLists(
          (kind) =>
            (inventory.lists[kind].coverage === 'unseen' && last ? last.known : inventory).lists[kind],
        ),
      };
      const tools =
        inventory.lists.tools.coverage === 'unseen' ? undefined : inventory.lists.tools.items.length;
      if (last && changes.length === 0 && sighting.version === last.entry.version) {
        // The entry stands for the fullest view of it.
        if (seenLists(inventory) > last.lists || (last.entry.tools === undefined && tools !== undefined)) {
          Object.assign(last.entry, { content: sighting.content, tools });
          last.lists = seenLists(inventory);
        }
        Object.assign(last, { known }).contents.add(sighting.content);
        last.entry.lastSeen = sighting.time;
        continue;
      }
      const id = `${sighting.session}-${sighting.run}-${entries.filter((entry) => entry.session === sighting.session && entry.run === sighting.run).length}`;
      const entry: HistoryEntry = {
        ...sighting,
        id,
        label: labels.get(id) || undefined,
        lastSeen: sighting.time,
        tools,
        previous: last?.entry.id,
        counts: last && countBySeverity(changes),
        summary: changes
          .slice(0, SUMMARY_LENGTH)
          .map((change) => `\`${change.name.replaceAll('`', "'")}\`: ${change.message}`),
        changedTools: changes.some(({ kind }) => kind === 'tool'),
      };
      entries.push(entry);
      latest.set(laneOf(sighting), {
        entry,
        known,
        lists: seenLists(inventory),
        contents: new Set([sighting.content]),
      });
    }
    return {
      name,
      entries,
      lookedAt: Math.max(0, ...lines.flatMap((line) => ('lookedAt' in line ? line.lookedAt : []))),
    };
  }
}
