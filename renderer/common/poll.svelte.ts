import { messageOf } from '../../shared/common/errors';

/** The same question is asked no more often than this, so that the page has time to draw. */
const INTERVAL_MS = 40;

/**
 * As `load`, for what changes faster than it can be fetched. `plan` gives the question, and again whenever
 * what it reads changes; one is out at a time, and only the newest waits. An answer that `isUnfinished`
 * is asked for again. The last value outlasts an error.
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

  async function ask(): Promise<void> {
    const question = wanted;
    if (isBusy || !question) return;
    isBusy = true;
    const due = performance.now() + INTERVAL_MS;
    try {
      const answer = await question();
      if (wanted === question && isUnfinished(answer, value))
        timer = setTimeout(() => void ask(), due - performance.now());
      if (wanted) [value, error] = [answer, undefined];
    } catch (failure) {
      if (wanted === question) error = messageOf(failure);
    }
    isBusy = false;
    if (wanted !== question) void ask();
  }

  $effect(() => {
    wanted = plan();
    // Outside the effect, which must not come to depend on what the question reads.
    queueMicrotask(() => void ask());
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
