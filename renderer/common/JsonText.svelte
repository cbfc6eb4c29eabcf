<script lang="ts">
  import JsonTokens from './JsonTokens.svelte';
  import ShowMore from './ShowMore.svelte';

  const { json }: { json: string } = $props();
  /** More at once than this and the window stalls. */
  const STEP = 20_000;
  let limit = $derived(Math.min(json.length, STEP));
</script>

<JsonTokens json={json.slice(0, limit)} />
<ShowMore left={json.length - limit} noun="character" onclick={() => (limit += STEP)} />
