import { untrack } from 'svelte';
import { messageOf } from '../../shared/common/errors';

/** The latest answer to a request that is repeated. */
export class Loaded<T> {
  value = $state.raw<T>();
  error = $state<string>();
  /** Whether any answer has come yet. */
  settled = $state(false);
  reloads = $state(0);

  /** Fetches again, after a change that the request's own inputs do not show. */
  readonly reload = () => void untrack(() => this.reloads++);
}

/**
 * Calls `fetch` again whenever what it reads changes. The old value stays until a newer one arrives,
 * so that a live view does not blink.
 */
export function load<T>(fetch: () => Promise<T> | undefined): Loaded<T> {
  const loaded = new Loaded<T>();
  let asked = 0;
  let shown = 0;

  $effect(() => {
    void loaded.reloads;
    const turn = ++asked;
    function show(settled: boolean, value?: T, error?: string) {
      if (turn < shown) return;
      shown = turn;
      Object.assign(loaded, { settled, value, error });
    }
    const answer = fetch();
    if (!answer) return show(false);
    answer.then(
      (value) => show(true, value),
      (error) => show(true, undefined, messageOf(error)),
    );
  });

  return loaded;
}
