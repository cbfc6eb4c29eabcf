import { untrack } from 'svelte';
import { messageOf } from '../../shared/common/errors';

export interface Loaded<T> {
  readonly value: T | undefined;
  readonly error: string | undefined;
  /** Whether any answer has come yet. */
  readonly settled: boolean;
  /** Fetches again, after a change that `fetch` cannot see. */
  readonly reload: () => void;
}

/**
 * Calls `fetch` again whenever what it reads changes. The old value stays until a newer one arrives,
 * so that a live view does not blink.
 */
export function load<T>(fetch: () => Promise<T> | undefined): Loaded<T> {
  let result = $state.raw<{ value?: T; error?: string }>();
  let reloads = $state(0);
  let asked = 0;
  let shown = 0;
  $effect(() => {
    void reloads;
    const turn = ++asked;
    const show = (next: typeof result) => {
      if (turn > shown) [shown, result] = [turn, next];
    };
    const answer = fetch();
    if (!answer) return show(undefined);
    answer.then(
      (value) => show({ value }),
      (error) => show({ error: messageOf(error) }),
    );
  });
  return {
    get value() {
      return result?.value;
    },
    get error() {
      return result?.error;
    },
    get settled() {
      return result !== undefined;
    },
    reload: () => void untrack(() => reloads++),
  };
}
