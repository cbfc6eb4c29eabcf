<script lang="ts">
  import { asArray, asObject, asString, limitDepth, type JsonObject } from '../../../../shared/common/json';
  import { samplingWishes } from '../../../../shared/workbench/sampling';
  import JsonText from '../../../common/JsonText.svelte';
  import ShowMore from '../../../common/ShowMore.svelte';
  import ContentView from '../content/ContentView.svelte';

  const { params, ontool }: { params: JsonObject; ontool: (tool: JsonObject) => void } = $props();
  const STEP = 20;
  let limit = $state(STEP);
  let openTool = $state<number>();

  const wishes = $derived(samplingWishes(params));
  const tools = $derived(asArray(params.tools).map(asObject));
  const blocks = $derived(
    asArray(params.messages)
      .map(asObject)
      .flatMap(({ role, content }) =>
        [content].flat().map((block, at) => ({ block, role: at === 0 && (asString(role) ?? 'No role') })),
      ),
  );
</script>

{#if typeof params.systemPrompt === 'string'}
  <div>
    <h3>System prompt</h3>
    <ContentView block={{ type: 'text', text: params.systemPrompt }} />
  </div>
{/if}
{#each blocks.slice(0, limit) as { block, role }, at (at)}
  <div>
    {#if role}<h3>{role}</h3>{/if}
    <ContentView {block} />
  </div>
{/each}
<ShowMore left={blocks.length - limit} noun="item" onclick={() => (limit += STEP)} />
{#if wishes.length > 0}
  <dl class="facts">
    {#each wishes as { label, text } (label)}
      <dt>{label}</dt>
      <dd>{text}</dd>
    {/each}
  </dl>
{/if}
{#if tools.length > 0}
  <div>
    <h3>Tools that the model may use</h3>
    {#each tools as tool, at (at)}
      {const name = $derived(asString(tool.name) ?? 'No name')}
      <div class="inline tool">
        <code class="clip">{name}</code>
        <span class="dim clip grow">{asString(tool.description)}</span>
        <button
          class="small"
          aria-label="Definition of {name}"
          aria-expanded={openTool === at}
          onclick={() => (openTool = openTool === at ? undefined : at)}
        >
          Definition
        </button>
        <button class="small" aria-label="Use {name}" onclick={() => ontool(tool)}>Use</button>
      </div>
      {#if openTool === at}<JsonText json={JSON.stringify(limitDepth(tool))} />{/if}
    {/each}
  </div>
{/if}

<style>
  .facts {
    grid-template-columns: 120px minmax(0, 1fr);
    row-gap: 2px;
  }

  .tool {
    padding: 2px 0;
  }
</style>
