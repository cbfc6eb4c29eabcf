import { load } from '../../common/load.svelte';
import { api, deck } from '../../state/deck.svelte';

/** Clients' configs, from the first survey on, and again whenever they change. */
export function loadConfigs() {
  const stamp = $derived(deck.state?.configs?.stamp);
  return load(() => (stamp === undefined ? undefined : api.configs()));
}
