import { DeckError } from '../../../shared/common/errors';
import type { InstanceStatus } from '../../../shared/session/lifecycle';
import { logged } from '../os/error-log';
import type { DataPaths } from '../os/paths';
import { settlesWithin } from '../os/timing';
import { IndexedSession } from '../sessions/indexed-session';
import { signalSupervisor } from '../sessions/liveness';
import type { InstanceHandle } from './server';

/** How long an action waits for a supervisor that may only be busy. */
const ANSWER_WAIT_MS = 3000;
/** Time for a tap to stop its server, after each signal. */
const SIGNAL_WAIT_MS = 5000;

/**
 * Stands in for an instance whose supervisor is alive but does not answer: it is suspended, or cannot get its
 * socket back. `answered` gives the real handle, or nothing once the supervisor has ended.
 */
export async function unansweredInstance(
  paths: DataPaths,
  session: string,
  answered: Promise<InstanceHandle | undefined>,
): Promise<InstanceHandle | undefined> {
  const recording = new IndexedSession(paths, session);
  await recording.catchUp();
  if (!recording.tail.header) return undefined;
  const { name, control } = recording.tail.header;
  const pid = recording.state.run.spawn?.pid;
  /** Any other supervisor has more instances than this one, so it must not be ended. */
  const isTap = control === 'attached' && pid !== undefined;
  const status: InstanceStatus = {
    ...{ session, name, control, pid, serverId: recording.serverId },
    state: 'running',
    canRestart: isTap || control === 'launched',
    isUnanswered: true,
  };
  const noAnswer = (advice: string) =>
    new DeckError('no-answer', `The process that supervises ${name} does not answer. ${advice}`);

  async function stop(): Promise<void> {
    if (await settlesWithin(answered, ANSWER_WAIT_MS)) return (await answered)?.stop();
    for (const signal of isTap ? (['SIGTERM', 'SIGKILL'] as const) : []) {
      await signalSupervisor(paths, session, signal);
      if (await settlesWithin(answered, SIGNAL_WAIT_MS)) return (await answered)?.stop();
    }
    throw noAnswer('Resume it if it is suspended, or quit it');
  }

  const restart: InstanceHandle['restart'] = async (variables) => {
    const handle = (await settlesWithin(answered, ANSWER_WAIT_MS)) && (await answered);
    if (!handle) throw noAnswer('Resume it if it is suspended, or start the server again from its client');
    return handle.restart(variables);
  };

  function reconfigure(): Promise<void> {
    answered.then((handle) => handle?.reconfigure()).catch(logged(`Telling ${name} of new settings`));
    return Promise.resolve();
  }

  return { status, stop, restart, reconfigure };
}
