import { homedir } from 'node:os';
import type { DeckApi, DeckState, Target } from '../../../shared/api';
import { DeckError } from '../../../shared/common/errors';
import { parseSnippet } from '../../../shared/servers/snippet';
import type { Comparer } from '../compare/comparer';
import { recordInventory, replayCalls } from '../compare/replay';
import type { OneShot } from '../instances/one-shot';
import type { Remote } from '../os/threads';
import { commandSpecOf } from '../run/own-spec';
import type { MachineWatch } from './machine-watch';
import type { OwnServers } from './own-servers';

/** Long enough for `npx` to install a version that is being tried for the first time. */
const TIMEOUT_MS = 120_000;

/** What Compare does that needs a server of its own: reading a version's inventory, and replaying calls to it. */
export class Experiments {
  progress: DeckState['replay'];
  readonly api: Pick<DeckApi, 'recordInventory' | 'replay' | 'cancelExperiment'>;
  readonly #running = new Set<Promise<unknown>>();
  #cancel = new AbortController();

  constructor(
    readonly own: OwnServers,
    readonly machine: MachineWatch,
    comparer: Remote<Comparer>,
  ) {
    this.api = {
      recordInventory: async (target, otherSide) => {
        const oneShot = await this.#oneShot(target);
        return this.#track(
          recordInventory(oneShot, otherSide ? await comparer.declaredTo(otherSide) : undefined),
        );
      },
      cancelExperiment: () => this.cancel(),
      replay: async (side, target, choices) => {
        const oneShot = await this.#oneShot(target);
        const onProgress = (done: number, total: number) => (this.progress = { done, total });
        const replay = {
          ...(await comparer.replayRequests(side)),
          choices,
          onProgress,
          signal: oneShot.signal,
        };
        const { session, skipped } = await this.#track(replayCalls(oneShot, replay)).finally(
          () => (this.progress = undefined),
        );
        await comparer.noteReplay(
          side,
          session,
          skipped.map(({ index }) => index),
        );
        return { session, skipped };
      },
    };
  }

  /** Resolves once their servers have ended. */
  async cancel(): Promise<void> {
    this.#cancel.abort();
    this.#cancel = new AbortController();
    await Promise.allSettled(this.#running);
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#running.add(work);
    return work.finally(() => this.#running.delete(work));
  }

  async #oneShot(target: Target): Promise<OneShot> {
    const common = {
      paths: this.own.paths,
      timeoutMs: TIMEOUT_MS,
      signal: this.#cancel.signal,
      onProblem: () => {},
    };
    if ('configured' in target) return { ...common, ...(await this.machine.resolve(target.configured)) };
    const server =
      'own' in target ? this.own.settings.server(target.own) : parseSnippet(target.command).servers[0];
    if (!server) throw new DeckError('bad-command', 'There is no command to run');
    return {
      ...common,
      name: server.name,
      trial: 'command' in target || undefined,
      spec: commandSpecOf({ cwd: homedir(), ...server }, await this.own.environment),
    };
  }
}
