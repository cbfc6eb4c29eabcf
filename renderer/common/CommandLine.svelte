<script lang="ts">
  import CopyButton from './CopyButton.svelte';

  const { text }: { text: string } = $props();
</script>

<div class="card spread">
  <pre>{text}</pre>
  <CopyButton {text} />
</div>

<style>
  div {
    text-align: left;
  }
</style>
