<script lang="ts">
  import {
    asObject,
    asString,
    limitDepth,
    tryParseJson,
    type JsonObject,
  } from '../../../../shared/common/json';
  import { fillDefaults } from '../../../../shared/workbench/form';
  import { load } from '../../../common/load.svelte';
  import Switch from '../../../common/Switch.svelte';
  import { api } from '../../../state/deck.svelte';
  import SchemaForm from '../form/SchemaForm.svelte';
  import Violations from '../Violations.svelte';
  import JsonAnswer from './JsonAnswer.svelte';
  import QuestionBody from './QuestionBody.svelte';
  import Refusals from './Refusals.svelte';

  const { params, answer }: { params: JsonObject; answer: (json: string | null) => void } = $props();
  const EDITORS = ['Form', 'JSON'] as const;
  const schema = $derived(asObject(limitDepth(params.requestedSchema)));

  let editor = $state<(typeof EDITORS)[number]>('Form');
  let json = $derived(fillDefaults(schema));
  /** Problems are shown only after the first try to send. */
  let wasTried = $state(false);

  const isJson = $derived(tryParseJson(json) !== undefined);
  const check = () => api.validate(JSON.stringify(schema), json);
  const checked = load(() => (wasTried && isJson ? check() : undefined));
  const violations = $derived(checked.value ?? []);
  const send = () => answer(`{"action":"accept","content":${json}}`);

  async function accept() {
    const asked = json;
    // If the check itself fails, `checked` repeats it and shows why.
    const isValid = await check().then(
      (found) => found.length === 0,
      () => false,
    );
    if (isValid && asked === json) send();
    else wasTried = true;
  }
</script>

<QuestionBody {params}>
  <div class="spread">
    <p class="prose">{asString(params.message)}</p>
    <Switch label="Editor" options={EDITORS} bind:value={editor} />
  </div>
  {#if editor === 'Form'}
    <SchemaForm {schema} {violations} bind:json />
  {:else}
    <JsonAnswer label="Content as JSON" bind:json />
  {/if}
  {#snippet problems()}
    {#if checked.error}
      <p class="warning prose">It cannot be checked against the server’s schema: {checked.error}</p>
    {:else if violations.length > 0}
      <Violations {violations} />
    {/if}
  {/snippet}
  {#snippet actions()}
    {#if checked.error || violations.length > 0}
      <button title="See how the server takes an invalid answer" onclick={send}>Accept anyway</button>
    {/if}
    <Refusals {answer} />
    <button class="main" disabled={!isJson} onclick={accept}>Accept</button>
  {/snippet}
</QuestionBody>
