<script lang="ts">
  import CopyButton from '../common/CopyButton.svelte';
  import Dialog from '../common/Dialog.svelte';
  import Empty from '../common/Empty.svelte';
  import { load } from '../common/load.svelte';
  import Pending from '../common/Pending.svelte';
  import { api } from '../state/deck.svelte';

  const { onclose }: { onclose: () => void } = $props();
  const ENTRY_START = /^(?=\d{4}-\d\d-\d\dT)/m;
  const log = load(() => api.errorLog());
</script>

<Dialog title="Error log" cancel="Close" {onclose}>
  {#if log.value}
    {const { file, text } = $derived(log.value)}
    <div class="inline">
      <code class="prose grow">{file}</code>
      <CopyButton text={file} label="Copy path" />
      {#if text}<CopyButton {text} label="Copy log" />{/if}
    </div>
    {#if text}
      <p class="dim">MCP Deck's own errors, newest first. Recognised secrets are masked.</p>
      <pre class="card">{text.split(ENTRY_START).reverse().join('\n')}</pre>
    {:else}
      <Empty title="The log is empty">MCP Deck has had no error of its own.</Empty>
    {/if}
  {:else}
    <Pending error={log.error} />
  {/if}
</Dialog>
