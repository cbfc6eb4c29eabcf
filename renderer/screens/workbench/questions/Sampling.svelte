<script lang="ts">
  import { asObject, tryParseJson, type JsonObject } from '../../../../shared/common/json';
  import { fillDefaults } from '../../../../shared/workbench/form';
  import { samplingResult, STOP_REASONS } from '../../../../shared/workbench/sampling';
  import Switch from '../../../common/Switch.svelte';
  import JsonAnswer from './JsonAnswer.svelte';
  import QuestionBody from './QuestionBody.svelte';
  import SamplingRequest from './SamplingRequest.svelte';

  const { params, answer }: { params: JsonObject; answer: (json: string | null) => void } = $props();
  const id = $props.id();
  const EDITORS = ['Text', 'JSON'] as const;

  let editor = $state<(typeof EDITORS)[number]>('Text');
  let text = $state('');
  let model = $state('by-hand');
  let stopReason = $state('endTurn');
  const written = $derived(samplingResult({ type: 'text', text }, model, stopReason));
  /** Starts from the text, and keeps its own edits until that changes. */
  let json = $derived(written);

  function ontool({ name, inputSchema }: JsonObject) {
    const input = tryParseJson(fillDefaults(asObject(inputSchema)));
    json = samplingResult([{ type: 'tool_use', id: `call-${id}`, name, input }], model, 'toolUse');
    editor = 'JSON';
  }
</script>

<QuestionBody {params}>
  <SamplingRequest {params} {ontool} />
  <div class="spread heading">
    <h3>Your answer</h3>
    <Switch label="Editor" options={EDITORS} bind:value={editor} />
  </div>
  {#if editor === 'JSON'}
    <JsonAnswer label="Result as JSON" bind:json />
  {:else}
    <textarea aria-label="Your answer" placeholder="What the model would say" bind:value={text}></textarea>
    <div class="spread heading">
      <label class="inline grow dim">
        Model <input class="mono" spellcheck="false" bind:value={model} />
      </label>
      <label class="inline grow dim">
        Stop reason <input class="mono" spellcheck="false" list="{id}-reasons" bind:value={stopReason} />
      </label>
      <datalist id="{id}-reasons">
        {#each STOP_REASONS as reason (reason)}<option value={reason}></option>{/each}
      </datalist>
    </div>
  {/if}
  {#snippet actions()}
    <button class="end" title="Answer with an error" onclick={() => answer(null)}>Refuse</button>
    <button
      class="main"
      disabled={editor === 'JSON' && tryParseJson(json) === undefined}
      onclick={() => answer(editor === 'JSON' ? json : written)}
    >
      Send answer
    </button>
  {/snippet}
</QuestionBody>

<style>
  .heading {
    margin-bottom: -8px;
  }

  textarea {
    min-height: 3lh;
  }

  label {
    margin-bottom: 8px;
    white-space: nowrap;
  }

  input {
    flex: 1;
    width: 0;
    color: var(--text);
  }
</style>
