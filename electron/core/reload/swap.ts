import { formatDuration } from '../../../shared/format';
import { LIST_KINDS } from '../../../shared/inventory/lists';
import { asObject, asString } from '../../../shared/json';
import { changesBetween } from '../../../shared/reload/changes';
import { conflictIn } from '../../../shared/reload/failure';
import { announce, renegotiated, Replay, whyUnheard, type Lists } from '../../../shared/reload/replay';
import type { ReloadSettings } from '../../../shared/reload/settings';
import { describeExit } from '../../../shared/session/events';
import type { RestartCause } from '../../../shared/session/journal';
import type { Relay } from '../relay/relay';
import type { Switchboard } from '../relay/switchboard';
import { SpawnFailure, type CommandSpec } from '../supervisor/spawn-failure';
import type { SupervisedRun, Supervisor } from '../supervisor/supervisor';
import { settlesWithin } from '../timing';
import { isHeldByAnother } from './port-holder';
import { HandshakeRefused, RestartFailure } from './restart-failure';

const READY_TIMEOUT_MS = 30_000;
/** For what is helpful but not needed: the old run's lists, and the client's answer to the new run's first request. */
const COURTESY_MS = 500;
/** With no handshake to repeat, a new run can only show that it works by staying up. */
const STAYS_UP_MS = 1000;
const GIVE_UP_GRACE_MS = 100;
const MAX_LISTINGS = 3;

export interface SwapRequest {
  supervisor: Supervisor;
  relay: Relay;
  spec: CommandSpec;
  settings: ReloadSettings;
  cause: RestartCause;
  /** Gives the swap up, if the new run has not taken over yet. */
  signal: AbortSignal;
}

export interface Swapped {
  /** The old run has finished its calls and gone. */
  retired: Promise<void>;
  /** Only a new handshake would tell the client all that has changed. */
  needsHandshake: boolean;
}

interface Ready {
  next: SupervisedRun;
  replay: Replay;
  lists: Lists;
}

/** Replaces a client's server with a new run. Rejects with a `RestartFailure` if that could not take over. */
export async function swap(request: SwapRequest): Promise<Swapped> {
  const board = await request.relay.route();
  return new Swap(request, board).perform();
}

class Swap {
  readonly #startedAt = Date.now();
  #stoppedFirst = false;

  constructor(
    readonly request: SwapRequest,
    readonly board: Switchboard,
  ) {}

  async perform(): Promise<Swapped> {
    const { supervisor, settings } = this.request;
    const earlierLists = this.#earlierLists();
    if (settings.stopFirst) await this.#stopFirst(earlierLists);
    const ready = await this.#ready(earlierLists).catch(async (error: unknown) => {
      if (!(error instanceof RestartFailure) || !(await this.#isConflict(error))) throw error;
      await this.#stopFirst(earlierLists);
      return this.#ready(earlierLists);
    });
    const old = supervisor.serving;
    const needsHandshake = this.#takeOver(ready);
    return { retired: old ? this.#retire(old) : Promise.resolve(), needsHandshake };
  }

  /** What the client has seen is the measure of change. For the rest, the old run is asked while the new one boots. */
  async #earlierLists(): Promise<void> {
    const { router } = this.board;
    const { lists, agreed, opening } = router.conversation;
    const { serving } = this.request.supervisor;
    const unknown = LIST_KINDS.filter((kind) => !lists.has(kind));
    if (!serving || !opening || unknown.length === 0) return;
    const replay = new Replay(router, serving.number);
    // A modern client may have made its one `server/discover` on another connection.
    if (!agreed && opening.era === 'modern') await replay.handshake();
    const found = await replay.list((agreed ?? replay.offered).capabilities, unknown);
    // A run that has gone answers with errors, which would read as empty lists.
    if (serving.role !== 'serving' || !this.request.supervisor.runs.has(serving)) return;
    for (const [kind, items] of found) if (!lists.has(kind)) lists.set(kind, items);
  }

  async #isConflict({ output }: RestartFailure): Promise<boolean> {
    const { serving } = this.request.supervisor;
    const conflict = conflictIn(output);
    return Boolean(
      serving?.process &&
      conflict &&
      !(conflict.port && (await isHeldByAnother(conflict.port, serving.process.pid))),
    );
  }

  async #stopFirst(earlierLists: Promise<void>): Promise<void> {
    const { supervisor, signal } = this.request;
    await settlesWithin(earlierLists, COURTESY_MS);
    signal.throwIfAborted();
    const old = supervisor.serving;
    this.#stoppedFirst = true;
    this.board.router.hold();
    if (old) old.role = 'retired';
    // One that an earlier restart replaced may still be finishing, and holds the same port.
    await Promise.all([...supervisor.runs].map((run) => (run === old ? this.#retire(run) : run.finished)));
  }

  async #ready(earlierLists: Promise<void>): Promise<Ready> {
    const { supervisor, relay, spec, signal } = this.request;
    const { router } = this.board;
    signal.throwIfAborted();
    if (!supervisor.serving) router.hold();
    const next = await supervisor.startRun(spec, relay, 'standby');
    if (next instanceof SpawnFailure) throw new RestartFailure(next.message, [next.detail ?? '']);
    void next.finished.then((exit) => {
      if (next.role === 'standby')
        router.abandon(next.number, `The new run did not start (${describeExit(exit)})`);
    });

    const prepared = this.#prepare(next, earlierLists);
    let onAbort = () => {};
    const aborted = new Promise<void>((resolve) =>
      signal.addEventListener('abort', (onAbort = () => resolve())),
    );
    let result: Ready | string | undefined;
    await settlesWithin(
      Promise.race([prepared.then((outcome) => (result = outcome)), next.run.exited, aborted]),
      READY_TIMEOUT_MS,
    );
    signal.removeEventListener('abort', onAbort);
    const { hasExited } = next.run;
    if (typeof result === 'object' && !hasExited && !signal.aborted) return result;

    const exit = await next.run.stop(GIVE_UP_GRACE_MS).then(() => next.finished);
    signal.throwIfAborted();
    if (typeof result === 'string' && !hasExited)
      throw new HandshakeRefused(result, supervisor.shown(next.stderr));
    const silence = `No answer to the handshake in ${formatDuration(READY_TIMEOUT_MS)}`;
    throw new RestartFailure(hasExited ? describeExit(exit) : silence, supervisor.shown(next.stderr));
  }

  /** The reason, if the run cannot serve this client. */
  async #prepare(next: SupervisedRun, earlierLists: Promise<void>): Promise<Ready | string> {
    const { board } = this;
    const replay = new Replay(board.router, next.number);
    const hasOpened = () => board.router.conversation.opening !== undefined;
    if (!hasOpened() && this.request.supervisor.serving)
      await board.until(hasOpened, STAYS_UP_MS, next.run.exited);
    // Before any handshake there is nothing to repeat, and the client's own goes to the new run.
    if (!hasOpened()) return { next, replay, lists: new Map() };
    const refusal = await replay.handshake();
    if (refusal) return refusal;
    await replay.restore();

    // Some servers add tools once they know the client, and ask it for its roots before they can work.
    let lists: Lists = new Map();
    let isOutdated = true;
    board.onRunLine = (run, { frame }) =>
      (isOutdated ||= run === next.number && /\/list_changed$/.test(asString(asObject(frame).method) ?? ''));
    for (let listings = 0; isOutdated && listings < MAX_LISTINGS && !next.run.hasExited; listings++) {
      isOutdated = false;
      lists = await replay.list(replay.offered.capabilities);
      if (!board.router.isWaitingForClient(next.number)) continue;
      isOutdated ||= await board.until(
        () => !board.router.isWaitingForClient(next.number),
        COURTESY_MS,
        next.finished,
      );
      if (!isOutdated) break;
    }
    await settlesWithin(earlierLists, COURTESY_MS);
    return { next, replay, lists };
  }

  /** All in one turn, so that no message can fall between the two runs. */
  #takeOver({ next, replay, lists }: Ready): boolean {
    const { supervisor, cause } = this.request;
    const { router } = this.board;
    const { conversation } = router;
    const changes = conversation.opening ? changesBetween(conversation.lists, lists) : [];
    const mismatch = renegotiated(conversation.agreed, replay.offered);
    for (const [kind, items] of lists) conversation.lists.set(kind, items);

    void replay.restore();
    supervisor.promote(next);
    const changed = changes.map(({ kind }) => kind);
    supervisor.recorder.event({
      type: 'swap',
      run: next.number,
      cause,
      took: Date.now() - this.#startedAt,
      stoppedFirst: this.#stoppedFirst || undefined,
      changes,
      renegotiated: mismatch,
      unheard: whyUnheard(conversation, changed),
    });
    router.serve(next.number);
    announce(router, changed);
    return mismatch !== undefined;
  }

  async #retire(old: SupervisedRun): Promise<void> {
    const { supervisor, settings } = this.request;
    const { board } = this;
    await board.until(() => !board.router.isBusy(old.number), settings.drainMs, old.finished);
    const reason = supervisor.runs.has(old)
      ? `MCP Deck restarted the server, and this call did not finish within the drain limit of ${formatDuration(settings.drainMs)}. It was not sent again, and may have had an effect`
      : `The server's previous run ended during this call (${describeExit(await old.finished)}). It was not sent again, and may have had an effect`;
    board.router.abandon(old.number, reason);
    if (supervisor.runs.has(old)) supervisor.noteStop('replaced', old.number);
    await old.run.stop();
    await old.finished;
  }
}
