import { formatDuration } from '../../../shared/common/format';
import { asObject, asString } from '../../../shared/common/json';
import { Replay, type Lists } from '../../../shared/reload/replay';
import { describeExit } from '../../../shared/session/events';
import { settlesWithin, untilAborted } from '../os/timing';
import type { Switchboard } from '../relay/switchboard';
import { SpawnFailure } from '../run/spawn-failure';
import type { SupervisedRun } from '../supervisor/supervisor';
import type { SwapRequest } from './replacement';
import { HandshakeRefused, RestartFailure } from './restart-failure';

const READY_TIMEOUT_MS = 30_000;
/** For what is helpful but not needed: the old run's lists, and the client's answer to the new run's first request. */
export const COURTESY_MS = 500;
/** With no handshake to repeat, a new run can only show that it works by staying up. */
const STAYS_UP_MS = 1000;
const GIVE_UP_GRACE_MS = 100;
const MAX_LISTINGS = 3;

export interface ReadyRun {
  next: SupervisedRun;
  replay: Replay;
  lists: Lists;
}

/**
 * Starts a run and brings it to where the client believes its server to be, once `earlierLists` are known too.
 * If that fails or is given up, the run has gone by the time this rejects.
 */
export async function readyNewRun(
  request: SwapRequest,
  board: Switchboard,
  role: 'standby' | 'trial',
  earlierLists: Promise<void>,
): Promise<ReadyRun> {
  const { supervisor, relay, spec, signal, stopper } = request;
  const { router } = board;
  signal.throwIfAborted();
  const isAlone = supervisor.runs.size === 0;
  if (!supervisor.serving) router.hold();
  const next = await supervisor.startRun(spec, relay, role);
  if (next instanceof SpawnFailure) throw new RestartFailure(next.message, [next.detail ?? '']);
  void next.finished.then((exit) => {
    if (next.role === role) router.abandon(next.number, `This run will not serve (${describeExit(exit)})`);
  });

  let result: ReadyRun | string | undefined;
  const prepared = prepare(next, board, supervisor.serving !== undefined).then(async (outcome) => {
    await settlesWithin(earlierLists, COURTESY_MS);
    result = outcome;
  });
  await settlesWithin(untilAborted(Promise.race([prepared, next.run.exited]), signal), READY_TIMEOUT_MS);
  const outcome = result;
  const { hasExited } = next.run;
  if (typeof outcome === 'object' && !hasExited && !signal.aborted) return outcome;

  // A run that started alone has loaded the latest data, and may have a lock to give back.
  await (isAlone ? next.run.stop(GIVE_UP_GRACE_MS) : stopper.discard(next));
  const exit = await next.finished;
  signal.throwIfAborted();
  if (typeof outcome === 'string' && !hasExited)
    throw new HandshakeRefused(outcome, supervisor.shown(next.stderr));
  const silence = `No answer to the handshake in ${formatDuration(READY_TIMEOUT_MS)}`;
  throw new RestartFailure(hasExited ? describeExit(exit) : silence, supervisor.shown(next.stderr));
}

/** The reason, if the run cannot serve this client. */
async function prepare(
  next: SupervisedRun,
  board: Switchboard,
  hasOldRun: boolean,
): Promise<ReadyRun | string> {
  const { router } = board;
  const replay = new Replay(router, next.number);
  const hasOpened = () => router.conversation.opening !== undefined;
  if (!hasOpened() && hasOldRun) await board.until(hasOpened, STAYS_UP_MS, next.run.exited);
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
    if (!router.isWaitingForClient(next.number)) continue;
    isOutdated ||= await board.until(
      () => !router.isWaitingForClient(next.number),
      COURTESY_MS,
      next.finished,
    );
    if (!isOutdated) break;
  }
  return { next, replay, lists };
}
