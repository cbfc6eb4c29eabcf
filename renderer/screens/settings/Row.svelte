<script lang="ts">
  import type { Snippet } from 'svelte';

  const { label, note, children }: { label: string; note?: string; children: Snippet } = $props();
</script>

<div class="inline row">
  <p class="prose">
    {label}{#if note}<span class="dim">{note}</span>{/if}
  </p>
  <div class="inline end">{@render children()}</div>
</div>

<style>
  .row {
    gap: 24px;
    min-height: 36px;
    padding: 5px 0;
  }

  .row:not(:last-child) {
    border-bottom: 1px solid var(--faint-line);
  }

  span {
    display: block;
    font-size: 12px;
  }

  .end {
    flex: none;
  }
</style>
