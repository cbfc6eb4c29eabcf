<script lang="ts">
  import { messageOf } from '../../../../shared/common/errors';
  import type { Question } from '../../../../shared/workbench/api';
  import { api } from '../../../state/deck.svelte';
  import FormElicitation from './FormElicitation.svelte';
  import Sampling from './Sampling.svelte';
  import UrlElicitation from './UrlElicitation.svelte';

  const { question, isShown, onaside }: { question: Question; isShown: boolean; onaside: () => void } =
    $props();
  /** Each push of the state brings a new copy of the same question. */
  // svelte-ignore state_referenced_locally
  const { id, server, method, params } = question;
  const [Body, purpose] =
    method === 'sampling/createMessage'
      ? [Sampling, 'asks for a model’s answer']
      : params.mode === 'url'
        ? [UrlElicitation, 'asks you to visit an address']
        : [FormElicitation, 'asks for your input'];

  let error = $state<string>();
  let isSending = $state(false);
  // Drawn when first shown, and then kept for the sake of what has been typed.
  let wasShown = false;
  const isDrawn = $derived((wasShown ||= isShown));

  async function answer(json: string | null) {
    [isSending, error] = [true, undefined];
    await api.answerQuestion(id, json).catch((thrown) => ([isSending, error] = [false, messageOf(thrown)]));
  }

  /** Here the keys that send must not reach the tool on the screen behind. */
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.stopPropagation();
    event.preventDefault();
    if (!event.repeat) event.currentTarget.querySelector<HTMLElement>('button.main')?.click();
  }
</script>

{#if isDrawn}
  <section class="column" hidden={!isShown} aria-label="{server} {purpose}">
    <div class="bar">
      <h2 class="prose">{server} <span class="dim">{purpose}</span></h2>
      <span class="dim end" title="F6 moves the keyboard here, and back">F6</span>
      <button class="small" onclick={onaside}>Put aside</button>
    </div>
    <div class="column" role="presentation" {onkeydown} inert={isSending}><Body {params} {answer} /></div>
    {#if error}<p class="bar failing prose" role="alert">{error}</p>{/if}
  </section>
{/if}

<style>
  section[hidden] {
    display: none;
  }

  h2 span {
    font-weight: 400;
  }
</style>
