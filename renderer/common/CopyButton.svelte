<script lang="ts">
  import { attempt } from '../state/deck.svelte';

  /** A function, for text that is costly to make or must be fetched. */
  type Source = string | (() => string | Promise<string>);

  const { text, label = 'Copy', small = true }: { text: Source; label?: string; small?: boolean } = $props();
  let copied = $state.raw<Source>();

  async function copy() {
    await navigator.clipboard.writeText(typeof text === 'string' ? text : await text());
    copied = text;
  }
</script>

<button class={{ small }} type="button" onclick={() => attempt(copy())} onblur={() => (copied = undefined)}>
  {copied === text ? 'Copied' : label}
</button>
