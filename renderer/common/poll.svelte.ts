import { messageOf } from '../../shared/common/errors';

/** The shortest time between repeats of a request, so that the page has time to draw. */
const INTERVAL_MS = 40;

/**
 * Like `load`, for data that changes faster than it can be fetched. `plan` returns the request, and runs again
 * whenever state that it reads changes. Only one request runs at a time, and only the newest waits.
 * It is repeated while its answer `isUnfinished`. After an error, the last value stays.
 */
export function poll<T>(
  plan: () => (() => Promise<T>) | undefined,
  isUnfinished: (value: T, previous: T | undefined) => boolean = () => false,
): { readonly value: T | undefined; readonly error: string | undefined } {
  let value = $state.raw<T>();
  let error = $state<string>();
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
      if (wanted === request && isUnfinished(answer, value))
        timer = setTimeout(() => void send(), due - performance.now());
      if (wanted) [value, error] = [answer, undefined];
    } catch (failure) {
      if (wanted === request) error = messageOf(failure);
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

  return {
    get value() {
      return value;
    },
    get error() {
      return error;
    },
  };
}
