import { STARTING, transition, type LifecycleInput } from '../../../shared/session/lifecycle';
import type { Supervisor } from '../supervisor/supervisor';

/** Carries out an instance's lifecycle: its state, and the wait before it is started again after a crash. */
export class KeepAlive {
  #lifecycle = STARTING;
  #backoff?: NodeJS.Timeout;

  constructor(
    readonly supervisor: Supervisor,
    readonly startAgain: () => void,
  ) {}

  get state() {
    return this.#lifecycle.state;
  }

  cancel(): void {
    clearTimeout(this.#backoff);
  }

  apply(input: LifecycleInput): void {
    const { next, effect } = transition(this.#lifecycle, input);
    this.#lifecycle = next;
    this.cancel();
    if (effect) this.supervisor.recorder.event(effect);
    if (effect?.type === 'backoff') this.#backoff = setTimeout(this.startAgain, effect.delay);
    this.supervisor.update({ state: next.state });
  }
}
