import { builtFile, type DataPaths } from '../os/paths';
import { spawnChild } from '../os/spawn';
import { planPruning } from './prune-plan';
import { sessionFiles, SessionStore, totalBytes } from './store';

/** A check looks at every session, so it is made once per this share of the limit: 16 MiB by default. */
const INTERVAL_SHARE = 1 / 128;
const MIN_INTERVAL_BYTES = 2 ** 17;

/** Keeps all recordings within their limit while one of them is written. */
export class DiskGuard {
  readonly #store: SessionStore;
  /** Sessions start at a random point of the interval, so that many small ones add up as one large one does. */
  #firstShare = Math.random();
  #checkedAt = 0;
  #isPruning = false;

  constructor(
    readonly paths: DataPaths,
    readonly id: string,
  ) {
    this.#store = new SessionStore(paths);
  }

  /** False if the session, which now has `bytes`, must stop growing. */
  hasRoom(bytes: number, limit: number): boolean {
    const interval = Math.max(MIN_INTERVAL_BYTES, limit * INTERVAL_SHARE);
    if (bytes - this.#checkedAt <= interval * this.#firstShare) return true;
    [this.#checkedAt, this.#firstShare] = [bytes, 1];
    const files = sessionFiles(this.paths);
    if (totalBytes(files) <= limit) return true;
    const stored = this.#store.list(files).map((one) => (one.id === this.id ? { ...one, live: true } : one));
    const { toDelete, crowding } = planPruning(stored, limit);
    if (toDelete.length > 0) this.#prune();
    return !crowding.includes(this.id);
  }

  /** A journal is read before it goes. In a process of its own, that neither holds up the relay nor ends with it. */
  #prune(): void {
    if (this.#isPruning) return;
    this.#isPruning = true;
    const onEnd = () => (this.#isPruning = false);
    spawnChild(process.execPath, [builtFile('cli.cjs'), 'sessions', '--prune'], {
      env: { ELECTRON_RUN_AS_NODE: '1', MCPDECK_HOME: this.paths.root },
      stdio: ['ignore', 'ignore', 'ignore'],
      detached: true,
    })
      .on('error', onEnd)
      .on('exit', onEnd)
      .unref();
  }
}
