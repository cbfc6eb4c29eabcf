import { formatDuration } from '../../../shared/common/format';
import { causeIn } from '../../../shared/reload/failure';
import { describeExit } from '../../../shared/session/events';
import { untilAborted } from '../os/timing';
import type { Switchboard } from '../relay/switchboard';
import type { SupervisedRun, Supervisor } from '../supervisor/supervisor';
import { watchForWrites, type LostFile } from './open-files';
import type { Replacement } from './replacement';
import { stopAfterSaving } from './stop-run';

/** A run that is being replaced: it finishes its calls, and is stopped. */
export class OldRun {
  lostFile?: LostFile;
  /** A task or round that the client has not mentioned since then counts as abandoned, and is not waited for. */
  readonly #heardSince: number;
  #isPastDrainLimit = false;

  constructor(
    readonly supervised: SupervisedRun,
    readonly board: Switchboard,
    readonly supervisor: Supervisor,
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
    const { settings } = this.replacement;
    const { router } = this.board;
    const { number, run, finished, stderr } = this.supervised;
    const mayHaveData = !settings.stateless && router.conversation.writesOf(number).mayHaveWritten;
    const what = run.hasExited
      ? `The server's previous run ended during this call (${describeExit(await finished)})`
      : `MCP Deck restarted the server, and this call did not finish within the drain limit of ${formatDuration(settings.drainMs)}`;
    const wasIdle = !this.#isBusy && !router.conversation.writesOf(number).hasCancelledCall;
    router.abandon(number, `${what}. It was not sent again, and may have had an effect`);
    if (!mayHaveData) return void (await Promise.all([run.stop(), finished]));

    const wroteToLostFile = this.lostFile && watchForWrites(this.lostFile);
    const { supervisor } = this;
    const doubt = await stopAfterSaving(this.supervised, wasIdle && supervisor.atEndOfInput === 'stays');
    if (!this.supervised.process?.neededSigterm) supervisor.atEndOfInput = 'exits';
    else if (wasIdle) supervisor.atEndOfInput ??= 'stays';
    const why = wroteToLostFile?.() ? 'lost-file' : doubt;
    if (!why) return;
    const output = this.supervisor.shown(stderr);
    const cause = why === 'lost-file' ? this.lostFile?.path : why === 'crashed' ? causeIn(output) : undefined;
    this.supervisor.recorder.event({ type: 'unsaved', run: number, why, ...(await finished), cause, output });
  }

  get #isBusy(): boolean {
    return this.board.router.isBusy(this.supervised.number, this.#heardSince);
  }
}
