import { load, type Loaded } from '../../common/load.svelte';
import { deck } from '../../state/deck.svelte';

const REFRESH_MS = 3000;
/** A list of every session is fetched less often the longer it is. */
const SESSIONS_PER_REFRESH = 100;

/** Fetches again at once when a session starts or ends, and otherwise every few seconds. */
export function loadWithSessions<T>(fetch: () => Promise<T>, isPaged = false): Loaded<T> {
  const version = $derived.by(() => {
    if (!deck.state) return undefined;
    const { recordings, instances } = deck.state;
    const live = instances.map(({ live, session }) => [live, session?.comparable.length]);
    const interval = REFRESH_MS * (isPaged ? 1 : Math.max(1, recordings.count / SESSIONS_PER_REFRESH));
    return String([recordings.count, live, Math.floor(deck.now / interval)]);
  });
  return load(() => {
    void version;
    return fetch();
  });
}
