<script lang="ts">
  import JsonTokens from './JsonTokens.svelte';
  import ShowMore from './ShowMore.svelte';
  import { CHARACTERS_AT_ONCE } from './text';

  const { json }: { json: string } = $props();
  let limit = $derived(Math.min(json.length, CHARACTERS_AT_ONCE));
</script>

<JsonTokens json={json.slice(0, limit)} />
<ShowMore left={json.length - limit} noun="character" onclick={() => (limit += CHARACTERS_AT_ONCE)} />
