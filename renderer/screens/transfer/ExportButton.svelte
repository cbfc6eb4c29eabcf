<script lang="ts">
  import type { SessionSummary } from '../../../shared/health/session-summary';
  import ExportDialog from './ExportDialog.svelte';

  const { session }: { session: SessionSummary } = $props();

  let isOpen = $state(false);
</script>

<button onclick={() => (isOpen = true)}>Export…</button>

{#if isOpen}
  <ExportDialog id={session.id} name={session.name} onclose={() => (isOpen = false)} />
{/if}
