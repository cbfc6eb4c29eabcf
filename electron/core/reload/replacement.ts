import type { ReloadSettings } from '../../../shared/reload/settings';
import type { RestartCause } from '../../../shared/session/journal';
import type { Relay } from '../relay/relay';
import type { CommandSpec } from '../run/spec';
import type { Supervisor } from '../supervisor/supervisor';

/** One attempt to put a new run in place. */
export interface Replacement {
  settings: ReloadSettings;
  cause: RestartCause;
  /** Gives the attempt up: a later one takes its place, or the instance ends. */
  signal: AbortSignal;
  /** Aborted only when the instance ends. */
  closed: AbortSignal;
}

export interface SwapRequest extends Replacement {
  supervisor: Supervisor;
  relay: Relay;
  spec: CommandSpec;
  /** Set when we are the client, and so can make a new handshake in place of a swap. */
  ownClient?: {
    wantsHandshake: boolean;
    /** Whether a build that refused the old handshake accepts a new one. */
    connectsAfresh: () => Promise<boolean>;
  };
}
