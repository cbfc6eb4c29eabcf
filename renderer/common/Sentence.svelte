<script lang="ts">
  /** Backticks enclose names and values. */
  const { text }: { text: string } = $props();
</script>

{#each text.split('`') as part, index (index)}{#if index % 2 === 1}<code>
      {part}
    </code>{:else}{part}{/if}{/each}
