import { opendirSync } from 'node:fs';
import { builtFile, type DataPaths } from '../os/paths';
import { spawnChild } from '../os/spawn';
import { sessionIds } from './files';
import { liveSessions } from './liveness';
import { planPruning } from './prune-plan';
import { readStoredSession, withDiskUse } from './read-stored-session';

/** A check looks at many sessions, so it is made once per this share of the limit: 16 MiB by default. */
const INTERVAL_SHARE = 1 / 128;
const MIN_INTERVAL_BYTES = 2 ** 17;

/** Beside more than this a check looks at the live ones alone, and leaves the rest to a process of its own. */
const MOST_SESSIONS_CHECKED = 200;

function hasMoreFilesThan(folder: string, count: number): boolean {
  const entries = opendirSync(folder);
  let seen = 0;
  while (seen <= count && entries.readSync()) seen++;
  entries.closeSync();
  return seen > count;
}

/** Keeps all recordings within their limit while one of them is written. */
export class DiskGuard {
  /** Sessions start at a random point of the interval, so that many small ones add up as one large one does. */
  #firstShare = Math.random();
  #checkedAt = 0;
  #isPruning = false;

  constructor(
    readonly paths: DataPaths,
    readonly id: string,
  ) {}

  /** False if the session, which now has `bytes`, must stop growing. */
  hasRoom(bytes: number, limit: number): boolean {
    const interval = Math.max(MIN_INTERVAL_BYTES, limit * INTERVAL_SHARE);
    if (bytes - this.#checkedAt <= interval * this.#firstShare) return true;
    [this.#checkedAt, this.#firstShare] = [bytes, 1];
    const { paths } = this;
    const live = liveSessions(paths).add(this.id);
    const isLeftToPruner = hasMoreFilesThan(paths.sessions, MOST_SESSIONS_CHECKED);
    const stored = (isLeftToPruner ? [...live] : sessionIds(paths)).flatMap((id) => {
      const session = readStoredSession(paths, id);
      return session ? { ...session, live: live.has(id) } : [];
    });
    const { toDelete, crowding } = planPruning(withDiskUse(paths, stored), limit);
    if (isLeftToPruner || toDelete.length > 0) this.#prune();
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
