import { DeckError } from '../../../shared/common/errors';
import { conflictIn } from '../../../shared/reload/failure';

/** A build or a new run that failed. `output` is the end of what it printed, masked. */
export class RestartFailure extends DeckError {
  constructor(
    readonly reason: string,
    readonly output: string[],
    readonly step: 'build' | 'start' = 'start',
  ) {
    super(
      'bad-build',
      [`${step === 'build' ? 'The build failed' : 'The new run failed to start'}: ${reason}`, ...output].join(
        '\n',
      ),
    );
  }

  withNote(note: string): RestartFailure {
    return new RestartFailure(`${this.reason}. ${note}`, this.output, this.step);
  }
}

/** The new run is up, but will not talk to this client as it connected. It may do after a new handshake. */
export class HandshakeRefused extends RestartFailure {}

/** The new run is blocked on a lock that the serving run holds. */
export class BlockedByOldRun extends RestartFailure {}

/** The build passed its trial and then did not start. The cause may pass, so it is worth starting again. */
export class FailureAfterTrial extends RestartFailure {
  constructor({ reason, output }: RestartFailure) {
    const conflict = conflictIn(output);
    const advice =
      conflict && !conflict.port
        ? '. The trial was killed and may have left a lock file: remove that, and restart'
        : '';
    super(`${reason}, after a good trial run${advice}`, output);
  }
}
