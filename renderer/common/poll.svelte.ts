import { messageOf } from '../../shared/common/errors';
import { Loaded } from './load.svelte';

/** The shortest time between repeats of a request, so that the page has time to draw. */
const INTERVAL_MS = 40;

export type Polled<T> = Pick<Loaded<T>, 'value' | 'error'>;

/**
 * Like `load`, for data that changes faster than it can be fetched. `plan` returns the request, and runs again
 * whenever state that it reads changes. Only one request runs at a time, and only the newest waits.
 * It is repeated while its answer `isUnfinished`. After an error, the last value stays.
 */
export function poll<T>(
  plan: () => (() => Promise<T>) | undefined,
  isUnfinished: (value: T, previous: T | undefined) => boolean = () => false,
): Polled<T> {
  const polled: Polled<T> = new Loaded();
  let wanted: (() => Promise<T>) | undefined;
  let isBusy = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  async function send(): Promise<void> {
    const request = wanted;
    if (isBusy || !request) return;
    isBusy = true;
    const due = performance.now() + INTERVAL_MS;
    try {
      const answer = await request();
      if (wanted === request && isUnfinished(answer, polled.value))
        timer = setTimeout(() => void send(), due - performance.now());
      if (wanted) Object.assign(polled, { value: answer, error: undefined });
    } catch (failure) {
      if (wanted === request) polled.error = messageOf(failure);
    }
    isBusy = false;
    if (wanted !== request) void send();
  }

  $effect(() => {
    wanted = plan();
    // Outside the effect, which must not come to depend on what the request reads.
    queueMicrotask(() => void send());
    return () => {
      wanted = undefined;
      clearTimeout(timer);
    };
  });

  return polled;
}
