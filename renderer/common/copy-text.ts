import { attempt } from '../state/deck.svelte';

export const copyText = (text: string | Promise<string>): Promise<void> =>
  attempt(Promise.resolve(text).then((whole) => navigator.clipboard.writeText(whole)));
