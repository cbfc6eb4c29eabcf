import { formatDuration } from '../../../shared/common/format';
import { describeExit } from '../../../shared/session/events';
import { untilAborted } from '../os/timing';
import type { Switchboard } from '../relay/switchboard';
import type { SupervisedRun } from '../supervisor/supervisor';
import type { Replacement } from './replacement';

/** A run that is being replaced: it finishes its calls, and is stopped. */
export class OldRun {
  /** A task or a round that nobody has spoken of for a whole drain limit has been dropped by its client. */
  readonly #heardSince: number;
  #isPastDrainLimit = false;

  constructor(
    readonly supervised: SupervisedRun,
    readonly board: Switchboard,
    readonly replacement: Replacement,
  ) {
    this.#heardSince = Date.now() - replacement.settings.drainMs;
  }

  /** False if calls have outlasted the drain limit, which is then not waited out again. They stay open. */
  async drain(signal?: AbortSignal): Promise<boolean> {
    const { finished } = this.supervised;
    const limitMs = this.#isPastDrainLimit ? 0 : this.replacement.settings.drainMs;
    const isIdle = await this.board.until(
      () => !this.#isBusy,
      limitMs,
      signal ? untilAborted(finished, signal) : finished,
    );
    signal?.throwIfAborted();
    this.#isPastDrainLimit = !isIdle;
    return isIdle;
  }

  /** Calls that are still open get an error. Resolves when the run has gone. */
  async stop(): Promise<void> {
    const { settings, stopper } = this.replacement;
    const { router } = this.board;
    const { number, run, finished } = this.supervised;
    const hasOpenCalls = this.#isBusy;
    const mayHaveData = !settings.stateless && router.conversation.writesOf(number).mayHaveWritten;
    const what = run.hasExited
      ? `The server's previous run ended during this call (${describeExit(await finished)})`
      : `MCP Deck restarted the server, and this call did not finish within the drain limit of ${formatDuration(settings.drainMs)}`;
    router.abandon(number, `${what}. It was not sent again, and may have had an effect`);
    await (mayHaveData ? stopper.stopAfterSaving(this.supervised, hasOpenCalls) : run.stop());
    await finished;
  }

  get #isBusy(): boolean {
    return this.board.router.isBusy(this.supervised.number, this.#heardSince);
  }
}
