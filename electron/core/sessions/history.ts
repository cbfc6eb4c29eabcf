import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { identifyClient } from '../../../shared/clients/identity';
import { DeckError } from '../../../shared/common/errors';
import { asObject, sortedJson, tryParseJson } from '../../../shared/common/json';
import { isEquallyAskable } from '../../../shared/compare/askable';
import {
  clientViewOf,
  type HistoryEntry,
  type SeenVersion,
  type ServerHistory,
} from '../../../shared/compare/history';
import { entriesOf } from '../../../shared/compare/history-entries';
import { diffInventories } from '../../../shared/compare/inventory';
import type { Inventory } from '../../../shared/inventory/inventory';
import { mapLists } from '../../../shared/inventory/lists';
import { attempt } from '../os/attempt';
import { hashOf } from '../os/hash';
import { PRIVATE_FILE, type DataPaths } from '../os/paths';
import { replaceOwnFile } from '../os/replace-file';
import { namesIn } from './files';
import type { IndexedSession } from './indexed-session';
import { readInventory } from './read-inventory';

const HISTORY_FORMAT = 1;
const LOG_NAME = 'log.ndjson';

/** A line of a server's log. Lines are only ever added, so any number of processes can write at once. */
type HistoryLine = { format: number; server: string } & (
  { seen: SeenVersion; stamp: string } | { entry: string; label: string } | { lookedAt: number }
);

interface Log {
  size: number;
  /** A full disk cut its last line short, which would swallow the next one. */
  isTorn: boolean;
  lines: HistoryLine[];
  stamps: Set<string>;
  history?: ServerHistory;
}

const isLine = (line: unknown): line is HistoryLine =>
  asObject(line).format === HISTORY_FORMAT && typeof asObject(line).server === 'string';

/** Every distinct inventory of every server, kept apart from the recordings so that it outlives them. */
export class History {
  readonly #logs = new Map<string, Log>();

  constructor(readonly paths: DataPaths) {}

  /** Takes from a session whatever is not kept yet. Throws if some of that could not be saved. */
  takeFrom({ id: session, tail, state }: IndexedSession): void {
    const server = tail.header?.name;
    if (server === undefined || tail.header?.imported || tail.header?.trial) return;
    for (const found of state.inventories.flatMap((inventory) => [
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
      const content = hashOf(sortedJson(inventory));
      this.#store(server, content, inventory);
      const time = Math.max(seen.time, ...lists.map(({ listedAt }) => listedAt));
      const { run, era, commit, clientCapabilities = [], declared } = seen;
      const seenVersion = {
        content,
        session,
        run,
        time,
        version: seen.server?.version,
        era,
        client: identifyClient(state.client).label,
        clientCapabilities,
        declared,
        commit,
      };
      this.#append(server, { seen: seenVersion, stamp });
    }
  }

  of(name: string): ServerHistory {
    const log = this.#log(name);
    return (log.history ??= this.#assemble(name, log.lines));
  }

  all(): ServerHistory[] {
    return namesIn(this.paths.history).flatMap((folder) => {
      const text = attempt(() => readFileSync(join(this.paths.history, folder, LOG_NAME), 'utf8')) ?? '';
      const named = text.split('\n').find((line) => isLine(tryParseJson(line)));
      return named ? this.of((JSON.parse(named) as HistoryLine).server) : [];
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

  /** The latest first. */
  byLastSeen(name: string): HistoryEntry[] {
    return this.of(name).entries.toSorted((a, b) => b.lastSeen - a.lastSeen);
  }

  /** The distinct inventory before the latest, for the same era and client capabilities if there is one. */
  previous(name: string): HistoryEntry | undefined {
    const [latest, ...earlier] = this.byLastSeen(name);
    if (!latest) return undefined;
    // Another client's view of the same build is an entry of its own, but no earlier inventory.
    const differs = ({ version, content, clientCapabilities }: HistoryEntry) =>
      version !== latest.version ||
      (isEquallyAskable(clientCapabilities, latest.clientCapabilities) &&
        diffInventories(this.inventory(name, content), this.inventory(name, latest.content)).changes.length >
          0);
    return earlier.find((entry) => clientViewOf(entry) === clientViewOf(latest)) ?? earlier.find(differs);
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
    return join(this.paths.history, hashOf(name));
  }

  #store(name: string, content: string, inventory: Inventory): void {
    const file = join(this.#folder(name), `${content}.json`);
    if (!existsSync(file)) replaceOwnFile(file, [JSON.stringify(inventory)]);
  }

  #append(server: string, fields: object): void {
    const file = join(this.#folder(server), LOG_NAME);
    const line = { format: HISTORY_FORMAT, server, ...fields } as HistoryLine;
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
    const file = join(this.#folder(name), LOG_NAME);
    const size = attempt(() => statSync(file, { throwIfNoEntry: false })?.size) ?? 0;
    let log = this.#logs.get(name);
    if (log?.size !== size) {
      const texts = size === 0 ? [] : readFileSync(file, 'utf8').split('\n');
      const lines = texts.map(tryParseJson).filter(isLine);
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

  #assemble(name: string, lines: HistoryLine[]): ServerHistory {
    const labels = new Map(
      lines.flatMap((line) => ('label' in line ? [[line.entry, line.label] as const] : [])),
    );
    const seenVersions = lines.flatMap((line) => ('seen' in line ? line.seen : []));
    const entries = entriesOf(seenVersions, (content) => attempt(() => this.inventory(name, content)));
    return {
      name,
      entries: entries.map((entry) => ({ ...entry, label: labels.get(entry.id) || undefined })),
      lookedAt: Math.max(0, ...lines.flatMap((line) => ('lookedAt' in line ? line.lookedAt : []))),
    };
  }
}
