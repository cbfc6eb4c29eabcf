import { settlesWithin } from '../os/timing';
import { descendantsOf, readProcessTable } from '../processes/table';
import type { SupervisedRun } from '../supervisor/supervisor';

/** How long a run that may have data to save gets after the end of its input, and again after SIGTERM. */
const SAVE_GRACE_MS = 10_000;
/** Their server is no descendant of theirs. To kill one only closes that server's input, and nobody sees it end. */
const REMOTE_LAUNCHERS = /^(docker|podman|nerdctl|kubectl|ssh|wsl)(\.exe)?$/;

/** Whether a run's server may be in a container or on another host, where we cannot kill it. */
export async function isOutOfReach({ process }: SupervisedRun): Promise<boolean> {
  const table = await readProcessTable().catch(() => undefined);
  if (!table || !process) return false;
  return descendantsOf(table, [process.pid]).some(({ name }) => REMOTE_LAUNCHERS.test(name));
}

/** Ends one instance's runs in a restart, so that each saves what it should and nothing else. */
export class RunStopper {
  /** Many servers never exit at the end of input. Each shows that once, and from then on gets the usual wait. */
  #ignoresEndOfInput = false;
  #ignoresSigterm = false;

  /** Gives a run time to save. With calls still open, its staying up says nothing about later runs. */
  async stopAfterSaving({ run, finished }: SupervisedRun, hasOpenCalls = false): Promise<void> {
    const graceUnless = (isIgnored: boolean) => (isIgnored ? undefined : SAVE_GRACE_MS);
    void run.stop(graceUnless(this.#ignoresEndOfInput), graceUnless(this.#ignoresSigterm));
    if (!hasOpenCalls && !this.#ignoresEndOfInput && !(await settlesWithin(run.exited, SAVE_GRACE_MS))) {
      this.#ignoresEndOfInput = true;
      this.#ignoresSigterm = !(await settlesWithin(finished, SAVE_GRACE_MS));
    }
    await finished;
  }

  /**
   * Ends a run that started beside another and will not serve. What it loaded may be out of date, so it must not
   * save. One that cannot be killed is waited for instead: while calls are held, it saves what is there already.
   * Resolves as soon as it can write nothing more, which is a little before it has finished.
   */
  async discard(supervised: SupervisedRun): Promise<void> {
    supervised.isDiscarded = !supervised.run.hasExited;
    if (await isOutOfReach(supervised)) return this.stopAfterSaving(supervised);
    void supervised.process?.kill();
  }
}
