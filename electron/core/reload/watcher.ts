import { createHash } from 'node:crypto';
import { createReadStream, existsSync, statSync, watch, type FSWatcher } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { coalesced, sleep } from '../os/timing';
import { filesThatDiffer, hashOfContents, type Contents } from './contents';
import type { WatchPlan } from './watch-plan';

/** How long files must rest after a single save, and after a compiler has shown itself by writing one after another. */
const QUIET_AFTER_SAVE_MS = 50;
const QUIET_AFTER_BURST_MS = 400;
const BURST_GAP_MS = 600;
/** For file systems that send no events. */
const POLL_MS = 2000;
/** A server that logs beside its code causes a stream of events, and each look costs a walk. */
const LOOK_PAUSE_MS = 20;

interface FileState {
  stamp: string;
  content: string;
  changedAt: number;
}

export interface WatcherEvents {
  /** Files are being written, so a run that is starting now may load half a build. */
  onDisturbed(): void;
  /** They have come to rest. */
  onSettled(isChanged: boolean): void;
}

/** Notices rebuilds. An event is only a hint to look: what counts is the content of the files. */
export class RebuildWatcher {
  /** Stands for the content of all the files, as last at rest. */
  hash?: string;
  #files = new Map<string, FileState>();
  #lastChange = { at: 0, files: [] as string[] };
  #closed = false;
  readonly #watchers = new Map<string, { identity: number; watcher: FSWatcher }>();
  readonly #poll = setInterval(() => void this.#check(), POLL_MS).unref();

  /** `since` is when the run started: a file newer than that is a change already. */
  constructor(
    readonly plan: WatchPlan,
    readonly since: number,
    readonly events: WatcherEvents,
  ) {
    void this.#check();
  }

  /** Looks now, and gives the content of each file once they all rest. */
  async atRest(): Promise<Contents> {
    await this.#check();
    return this.#contents();
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#poll);
    this.#arm([]);
  }

  readonly #check = coalesced(async () => {
    const isFirst = this.hash === undefined;
    let { changed, isIncomplete } = await this.#look();
    if (isFirst) {
      const isOutdated = [...this.#files.values()].some(
        ({ changedAt }) => changedAt > this.since && changedAt <= Date.now() + 1,
      );
      // What the run started with is then unknown, and the files must come to rest as after any save.
      this.hash = isOutdated ? '' : this.#currentDigest();
      if (!isOutdated) return;
    }
    if (changed.length === 0) return sleep(LOOK_PAUSE_MS);

    if (this.#currentDigest() !== this.hash) this.events.onDisturbed();
    for (
      let quietMs = QUIET_AFTER_SAVE_MS;
      changed.length > 0 && !this.#closed;
      { changed, isIncomplete } = await this.#look()
    ) {
      const earlier = this.#lastChange;
      const isBurst =
        Date.now() - earlier.at < BURST_GAP_MS && changed.some((file) => !earlier.files.includes(file));
      this.#lastChange = { at: Date.now(), files: changed };
      await sleep((quietMs = isBurst ? QUIET_AFTER_BURST_MS : quietMs));
    }
    if (this.#closed) return;
    // The entry file is missing: a build has cleaned up and not yet written.
    if (isIncomplete) return this.events.onSettled(false);
    const before = this.hash;
    this.hash = this.#currentDigest();
    this.events.onSettled(this.hash !== before);
  });

  #contents(): Contents {
    return new Map([...this.#files].map(([file, { content }]) => [file, content]));
  }

  #currentDigest(): string {
    return hashOfContents(this.#contents());
  }

  async #look(): Promise<{ changed: string[]; isIncomplete?: boolean }> {
    if (this.#closed) return { changed: [] };
    const { files, folders, isIncomplete } = this.plan.files();
    const wasArmed = this.#arm(folders);
    const earlier = this.#files;
    const now = new Map<string, FileState>();
    for (const file of files) {
      const state = await stateOf(file, earlier.get(file));
      if (state) now.set(file, state);
    }
    this.#files = now;
    // What was written into a new folder before it was watched sent no event.
    if (wasArmed) void this.#check();
    return {
      changed: filesThatDiffer(earlier, now),
      isIncomplete,
    };
  }

  /** Watches exactly these folders, or for one that is gone, the nearest above it. True if any is new. */
  #arm(folders: string[]): boolean {
    const wanted = new Map<string, number>();
    for (let folder of folders) {
      while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
      // A folder made anew may get its old inode back, but not its old birth time.
      const stats = statSync(folder, { throwIfNoEntry: false });
      if (stats) wanted.set(folder, stats.ino + stats.birthtimeMs);
    }
    for (const [folder, { identity, watcher }] of this.#watchers) {
      if (wanted.get(folder) !== identity && this.#watchers.delete(folder)) watcher.close();
    }
    const before = this.#watchers.size;
    for (const [folder, identity] of wanted) {
      try {
        if (this.#watchers.has(folder)) continue;
        const watcher = watch(folder, { persistent: false }, () => void this.#check()).on('error', () => {});
        this.#watchers.set(folder, { identity, watcher });
      } catch {
        // Out of watches, or gone again. The poll covers it.
      }
    }
    return this.#watchers.size > before;
  }
}

async function stateOf(file: string, known: FileState | undefined): Promise<FileState | undefined> {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
    if (stamp === known?.stamp) return known;
    const hash = createHash('sha256');
    await pipeline(createReadStream(file), hash);
    // Dated after the reading, or a save during it would pass for what the run had started with.
    return { stamp, content: hash.digest('hex'), changedAt: statSync(file).mtimeMs };
  } catch {
    return undefined;
  }
}
