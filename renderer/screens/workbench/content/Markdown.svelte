<script lang="ts">
  import { load } from '../../../common/load.svelte';
  import { renderMarkdown } from './render-markdown';

  const { text }: { text: string } = $props();
  const rendered = load(() => renderMarkdown(text));
</script>

<div
  class="stack"
  {@attach (element) => element.replaceChildren(rendered.value ?? rendered.error ?? '')}
></div>

<style>
  div {
    gap: 8px;
    overflow-wrap: anywhere;
  }

  div :global {
    :is(h1, h2, h3) {
      color: inherit;
      font-weight: 600;
    }

    h2 {
      font-size: 15px;
    }

    :is(ul, ol) {
      padding-left: 22px;
    }

    :is(pre, blockquote) {
      padding-left: 10px;
      border-left: 2px solid var(--line);
    }
  }
</style>
