import type { InstanceView } from '../api';

/** Whether it has a run now: a process, or a connection to its URL. */
export function isUp({ pid, state, session }: InstanceView): boolean {
  return session?.http ? state === 'running' : pid !== undefined;
}
