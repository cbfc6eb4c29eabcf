<script lang="ts">
  import { tick } from 'svelte';
  import { SvelteSet } from 'svelte/reactivity';
  import { plural } from '../../../../shared/common/format';
  import type { Question } from '../../../../shared/workbench/api';
  import { deck } from '../../../state/deck.svelte';
  import QuestionCard from './QuestionCard.svelte';

  const questions = $derived(deck.state?.workbench?.questions ?? []);
  const setAside = new SvelteSet<string>();
  let chosen = $state<string>();
  let panel = $state<HTMLElement>();
  let cameFrom: HTMLElement | undefined;

  /** A new question never replaces the one on screen, so a click cannot answer the wrong one. */
  const shown = $derived(
    questions.find(({ id }) => id === chosen) ?? questions.find(({ id }) => !setAside.has(id)),
  );
  const shownId = $derived(shown?.id);
  const askers = $derived([...new Set(questions.map(({ server }) => server))].join(', '));
  const kindOf = ({ method }: Question) => (method === 'sampling/createMessage' ? 'sampling' : 'elicitation');

  function putAside() {
    for (const { id } of questions) setAside.add(id);
    chosen = undefined;
  }

  /** A question never takes the focus by itself. F6 moves it here, and back. */
  async function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'F6' || !panel) return;
    event.preventDefault();
    if (panel.contains(document.activeElement)) return cameFrom?.focus();
    if (!shown) setAside.clear();
    await tick();
    panel.querySelector<HTMLElement>('section:not([hidden]) .scroll')?.focus();
  }

  function onfocusin({ relatedTarget }: FocusEvent) {
    if (relatedTarget instanceof HTMLElement && !panel?.contains(relatedTarget)) cameFrom = relatedTarget;
  }

  $effect(() => {
    if (shownId !== undefined) return;
    if (document.activeElement === document.body) cameFrom?.focus();
    cameFrom = undefined;
  });

  $effect(() => {
    if (questions.length === 0) setAside.clear();
  });
</script>

<svelte:window {onkeydown} />

<p class="unseen" aria-live="polite">
  {questions.length > 0 ? `${plural(questions.length, 'question')} from ${askers}` : ''}
</p>
{#if questions.length > 0}
  <aside
    bind:this={panel}
    {onfocusin}
    class={['column', { open: shown }]}
    aria-label="Questions from servers"
  >
    {#if !shown}
      <button class="main clip" onclick={() => setAside.clear()}>
        {plural(questions.length, 'question')} from {askers}
      </button>
    {:else if questions.length > 1}
      <div class="waiting" role="group" aria-label="Open questions">
        {#each questions as question (question.id)}
          <button class="small" aria-pressed={question === shown} onclick={() => (chosen = question.id)}>
            {question.server} <span class="dim">{kindOf(question)}</span>
          </button>
        {/each}
      </div>
    {/if}
    {#each questions as question (question.id)}
      <QuestionCard {question} isShown={question === shown} onaside={putAside} />
    {/each}
  </aside>
{/if}

<style>
  aside {
    position: fixed;
    z-index: 20;
    right: 16px;
    bottom: 36px;
    max-width: min(480px, 90vw);
    max-height: calc(100vh - 130px);
    border-radius: 6px;
    box-shadow: 0 8px 32px #0006;
  }

  .open {
    width: 480px;
    border: 1px solid var(--accent);
    border-radius: 10px;
    background: var(--bg);
  }

  .waiting {
    display: flex;
    flex: none;
    gap: 6px;
    padding: 10px 16px 0;
    overflow-x: auto;
  }
</style>
