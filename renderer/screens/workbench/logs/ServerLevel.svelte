<script lang="ts">
  import type { ServerRef } from '../../../../shared/servers/reference';
  import { LOG_LEVELS } from '../../../../shared/workbench/log-levels';
  import { api, attempt, deck } from '../../../state/deck.svelte';
  import { loadWorkbench } from '../request.svelte';

  const { ref }: { ref: ServerRef } = $props();
  const id = $props.id();
  const workbench = loadWorkbench(() => ref);

  async function choose(select: HTMLSelectElement) {
    const level = LOG_LEVELS.find((word) => word === select.value);
    if (level) await attempt(api.setLogLevel(ref, level));
    if (deck.error) select.value = workbench.value?.logLevel ?? '';
  }
</script>

{#if workbench.value?.connection && !workbench.value.isCopy}
  {const { connection, logLevel } = $derived(workbench.value)}
  {#if connection?.capabilities.logging}
    <label for={id}>Server's log level</label>
    <select {id} value={logLevel ?? ''} onchange={({ currentTarget }) => choose(currentTarget)}>
      <option value="" disabled>Not set</option>
      {#each LOG_LEVELS as level (level)}<option>{level}</option>{/each}
    </select>
    {#if !logLevel}
      <p class="dim">
        {connection.era === 'modern' ? 'It sends no logs until a level is set.' : 'It chooses what to send.'}
      </p>
    {/if}
  {:else}
    <p class="dim">This server does not declare logging, so it has no level to set.</p>
  {/if}
{/if}
