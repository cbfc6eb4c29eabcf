<script lang="ts">
  import { asArray, asObject, asString } from '../../../../shared/common/json';
  import type { ServerRef } from '../../../../shared/servers/reference';
  import { readForm } from '../../../../shared/workbench/form';
  import AnswerView from '../AnswerView.svelte';
  import { askingFor, loadBench } from '../asking.svelte';
  import CommandButton from './CommandButton.svelte';
  import CompletingForm from './CompletingForm.svelte';

  const { ref, item }: { ref: ServerRef; item: unknown } = $props();
  const bench = loadBench(() => ref);
  const name = $derived(asString(asObject(item).name));
  const asking = $derived(askingFor(ref, 'prompts/get', name ?? ''));

  const fields = $derived(
    asArray(asObject(item).arguments)
      .map(asObject)
      .flatMap((argument) =>
        typeof argument.name === 'string'
          ? {
              name: argument.name,
              title: asString(argument.title),
              description: asString(argument.description),
              isRequired: argument.required === true,
            }
          : [],
      ),
  );
  const given = $derived(readForm(asking.arguments) ?? {});
  const missing = $derived(fields.filter((field) => field.isRequired && !Object.hasOwn(given, field.name)));
  const pairs = $derived(Object.entries(given).map(([key, value]) => `${key}=${asString(value) ?? ''}`));

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (bench.value) asking.send(bench.value);
  }
</script>

{#if name !== undefined}
  {#key asking}
    <form class="form" aria-label="Get the prompt" {onsubmit}>
      <CompletingForm
        {ref}
        {fields}
        bench={bench.value}
        subject={{ type: 'ref/prompt', name }}
        bind:json={asking.arguments}
      />
      <div class="inline">
        <button class="main" disabled={!bench.value || bench.value.problem !== undefined}>Get prompt</button>
        {#if bench.error}
          <span class="failing clip">{bench.error}</span>
        {:else if missing.length > 0}
          <span class="dim clip">Still missing: {missing.map((field) => field.name).join(', ')}</span>
        {/if}
        {#if bench.value}
          <CommandButton words={['prompt', name, ...pairs]} target={bench.value.target} />
        {/if}
      </div>
    </form>
    <AnswerView {asking} />
  {/key}
{/if}
