<script lang="ts">
  const { text }: { text: string } = $props();
</script>

{#await import('./markdown') then { renderMarkdown }}
  <div {@attach (element) => element.replaceChildren(renderMarkdown(text))}></div>
{/await}

<style>
  div {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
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
