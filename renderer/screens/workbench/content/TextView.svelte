<script lang="ts">
  import JsonText from '../../../common/JsonText.svelte';
  import ShowMore from '../../../common/ShowMore.svelte';
  import { CHARACTERS_AT_ONCE } from '../../../common/text';
  import { api, attempt } from '../../../state/deck.svelte';
  import Markdown from './Markdown.svelte';
  import type { Excerpt } from './payload';

  const { excerpt, mode }: { excerpt: Excerpt; mode: 'Text' | 'Markdown' | 'JSON' } = $props();
  let text = $derived(excerpt.start);
  let limit = $derived(Math.min(excerpt.start.length, CHARACTERS_AT_ONCE));
  const shown = $derived(text.slice(0, limit));

  async function showMore() {
    const [{ source, length }, held] = [excerpt, text];
    if (source && held.length < Math.min(length, limit + CHARACTERS_AT_ONCE))
      text = held + (await api.answerText(source.id, source.pointer, held.length)).text;
    limit = Math.min(text.length, limit + CHARACTERS_AT_ONCE);
  }
</script>

{#if excerpt.length === 0}
  <p class="dim">Empty</p>
{:else if mode === 'JSON'}
  <JsonText json={shown} step={Infinity} />
{:else if mode === 'Markdown'}
  <Markdown text={shown} />
{:else}
  <pre>{shown}</pre>
{/if}
<ShowMore left={excerpt.length - limit} noun="character" onclick={() => attempt(showMore())} />
