<script lang="ts">
  import type { WorkbenchState } from '../../../../shared/workbench/api';
  import Dialog from '../../../common/Dialog.svelte';
  import { api, attempt } from '../../../state/deck.svelte';
  import type { Asking } from '../asking.svelte';
  import { fillDraft } from '../resend';

  const { asking, bench, canSave }: { asking: Asking; bench: WorkbenchState; canSave: boolean } = $props();
  let label = $state<string>();

  const saved = $derived(
    bench.saved.filter(({ method, name }) => method === asking.method && name === asking.name),
  );
  const replaced = $derived(bench.saved.find((call) => call.label === label?.trim()));
</script>

<div role="group" aria-label="Saved calls">
  {#each saved as call (call.label)}
    <span>
      <button class="small clip" title={call.arguments} onclick={() => fillDraft(asking.ref, call)}>
        {call.label}
      </button>
      <button
        class="small"
        aria-label="Remove {call.label}"
        onclick={() => attempt(api.saveCall(bench.server, call.label, null))}
      >
        ×
      </button>
    </span>
  {/each}
  <button class="small" disabled={!canSave} onclick={() => (label = '')}>Save call</button>
</div>
{#if label !== undefined}
  {const name = $derived(label.trim())}
  <Dialog
    title="Save this call"
    confirm={replaced ? 'Replace' : 'Save'}
    disabled={name === ''}
    onconfirm={() => api.saveCall(bench.server, name, asking.ask)}
    onclose={() => (label = undefined)}
  >
    <input aria-label="Name" placeholder="Name" maxlength="200" bind:value={label} />
    <p class="dim">Its arguments are kept in your settings as they are, secrets included.</p>
    {#if replaced}<p class="warning prose">A saved call of {replaced.name} has this name.</p>{/if}
  </Dialog>
{/if}

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 6px;
  }

  span {
    display: flex;
  }

  .clip {
    max-width: 180px;
    border-radius: 6px 0 0 6px;
  }

  .clip + button {
    border-left: 0;
    border-radius: 0 6px 6px 0;
  }
</style>
