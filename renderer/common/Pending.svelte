<script lang="ts">
  import type { Snippet } from 'svelte';
  import Empty from './Empty.svelte';

  const { error, actions }: { error?: string; actions?: Snippet } = $props();
</script>

{#if error}
  <Empty title="This cannot be shown" {actions}>{error}</Empty>
{:else}
  <progress aria-label="Loading"></progress>
{/if}

<style>
  progress {
    margin: auto;
    animation: appear 150ms step-end;
  }

  @keyframes appear {
    from {
      visibility: hidden;
    }
  }
</style>
