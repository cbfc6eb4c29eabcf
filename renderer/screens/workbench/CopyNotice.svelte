<script lang="ts">
  import type { WorkbenchState } from '../../../shared/workbench/api';
  import { href } from '../../state/route.svelte';

  /** `isListed`: the list on screen is the copy's. */
  const { workbench, isListed = false }: { workbench: WorkbenchState; isListed?: boolean } = $props();
</script>

{#if workbench.problem}
  <p class="card notice warning prose" role="note">{workbench.problem}</p>
{:else if workbench.isCopy}
  <p class="card notice" role="note">
    <span class="dim">
      Requests go to a launched copy of {workbench.server}, never over another client’s connection.
      {workbench.connection ? '' : 'The first one starts it.'}
      {isListed ? 'This list is the copy’s.' : ''}
    </span>
    {#if workbench.instance}
      <a class="button small end" href={href('instance', workbench.instance.key, 'traffic')}>
        The copy’s traffic
      </a>
    {/if}
  </p>
{:else if !workbench.instance}
  <p class="card notice dim" role="note">{workbench.server} is not running. The first request starts it.</p>
{/if}

<style>
  p {
    padding-block: 5px;
  }
</style>
