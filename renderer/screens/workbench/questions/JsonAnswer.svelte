<script lang="ts">
  import { tryParseJson } from '../../../../shared/common/json';

  let { label, json = $bindable() }: { label: string; json: string } = $props();
</script>

<textarea class="mono" aria-label={label} spellcheck="false" bind:value={json}></textarea>
{#if tryParseJson(json) === undefined}<p class="failing">This is not JSON.</p>{/if}

<style>
  textarea {
    min-height: 5lh;
  }
</style>
