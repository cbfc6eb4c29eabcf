import type { Target } from '../../../shared/api';

/** By session, the command that was typed to record it, so that a replay can go to the same build. */
export const triedCommands = new Map<string, string>();

export function noteTried(session: string, target: Target): string {
  if ('command' in target) triedCommands.set(session, target.command);
  return session;
}
