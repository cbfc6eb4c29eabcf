<script lang="ts">
  import { formatWords } from '../../../../shared/servers/command-line';
  import { escapeControls } from '../../../../shared/common/terminal-text';
  import CopyButton from '../../../common/CopyButton.svelte';

  const { words, target }: { words: string[]; target: string[] } = $props();
  /** Some words come from the server, so none may look like an option or hold control characters. */
  const isSafe = $derived(words.every((word) => !word.startsWith('-') && escapeControls(word) === word));
</script>

{#if isSafe && target.length > 0}
  <span class="end">
    <CopyButton label="Copy as command" text={formatWords(['mcpdeck', ...words, ...target])} />
  </span>
{/if}
