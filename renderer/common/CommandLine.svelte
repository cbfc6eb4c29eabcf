<script lang="ts">
  import CopyButton from './CopyButton.svelte';

  const { text, title }: { text: string; title?: string } = $props();
</script>

<div>
  {#if title}<h3>{title}</h3>{/if}
  <div class="card spread">
    <pre>{text}</pre>
    <CopyButton {text} />
  </div>
</div>

<style>
  div {
    text-align: left;
  }
</style>
