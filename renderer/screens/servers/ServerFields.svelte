<script lang="ts">
  import { isSecretVariable } from '../../../shared/masking/names';
  import type { Draft } from './draft';
  import PairList from './PairList.svelte';

  let { draft = $bindable() }: { draft: Draft } = $props();
  const id = $props.id();
</script>

<fieldset class="card facts" aria-label={draft.name}>
  <label for="{id}-name">Name</label>
  <input id="{id}-name" required spellcheck="false" bind:value={draft.name} />
  {#if 'url' in draft}
    <label for="{id}-url">URL</label>
    <input id="{id}-url" class="mono" required spellcheck="false" bind:value={draft.url} />
    <span class="dim">Headers</span>
    <PairList
      bind:pairs={draft.headers}
      noun="header"
      placeholder="Authorization"
      isSecret={isSecretVariable}
    />
    <label for="{id}-health">Health URL</label>
    <input
      id="{id}-health"
      class="mono"
      spellcheck="false"
      placeholder="Optional. Asked every 5 s"
      bind:value={draft.healthUrl}
    />
    <label for="{id}-ca">CA file</label>
    <input
      id="{id}-ca"
      class="mono"
      spellcheck="false"
      placeholder="Optional. A PEM file, for this server alone"
      disabled={draft.acceptSelfSigned}
      bind:value={draft.caFile}
    />
    <label class="check">
      <input type="checkbox" bind:checked={draft.acceptSelfSigned} /> Accept a self-signed certificate (nothing
      is verified)
    </label>
    <label class="check">
      <input type="checkbox" bind:checked={draft.isSse} /> Use only the older HTTP+SSE transport
    </label>
  {:else}
    <label for="{id}-command">Command</label>
    <input id="{id}-command" class="mono" required spellcheck="false" bind:value={draft.command} />
    <label for="{id}-args">Arguments</label>
    <textarea
      id="{id}-args"
      class="mono"
      spellcheck="false"
      placeholder="Separated by spaces, quoted as in a shell"
      bind:value={draft.args}></textarea>
    <label for="{id}-cwd">Working directory</label>
    <input
      id="{id}-cwd"
      class="mono"
      spellcheck="false"
      placeholder="Your home folder"
      bind:value={draft.cwd}
    />
    <span class="dim">Environment</span>
    <PairList bind:pairs={draft.variables} noun="variable" placeholder="NAME" isSecret={isSecretVariable} />
  {/if}
  <label class="check"><input type="checkbox" bind:checked={draft.autostart} /> Start with the app</label>
</fieldset>

<style>
  fieldset {
    grid-template-columns: 120px minmax(0, 1fr);
  }

  textarea {
    max-height: 120px;
  }

  .check {
    display: flex;
    grid-column: 2;
    gap: 6px;
    align-items: center;
  }
</style>
