<script lang="ts">
  import { jsonTokens } from '../../shared/traffic/json-tokens';

  const { json }: { json: string } = $props();
</script>

<pre>{#each jsonTokens(json) as { text, tone }, index (index)}<span class={tone}>{text}</span>{/each}</pre>
