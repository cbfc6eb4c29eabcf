<script lang="ts">
  import { jsonTokens } from '../../shared/traffic/json-tokens';
  import ShowMore from './ShowMore.svelte';
  import { CHARACTERS_AT_ONCE } from './text';

  const { json, step = CHARACTERS_AT_ONCE }: { json: string; step?: number } = $props();
  let limit = $derived(Math.min(json.length, step));
</script>

{const tokens = $derived(jsonTokens(json.slice(0, limit)))}
<pre>{#each tokens as { text, tone }, index (index)}<span class={tone}>{text}</span>{/each}</pre>
<ShowMore left={json.length - limit} noun="character" onclick={() => (limit += step)} />
