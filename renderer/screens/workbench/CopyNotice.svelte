<script lang="ts">
  import type { WorkbenchState } from '../../../shared/workbench/api';
  import { href } from '../../state/route.svelte';

  /** `isListed`: the list on screen is the copy's. */
  const { bench, isListed = false }: { bench: WorkbenchState; isListed?: boolean } = $props();
</script>

{#if bench.problem}
  <p class="card notice warning prose" role="note">{bench.problem}</p>
{:else if bench.isCopy}
  <p class="card notice" role="note">
    <span class="dim">
      Requests go to a launched copy of {bench.server}, never over another client’s connection.
      {bench.connection ? '' : 'The first one starts it.'}
      {isListed ? 'This list is the copy’s.' : ''}
    </span>
    {#if bench.instance}
      <a class="button small end" href={href('instance', bench.instance.key, 'traffic')}>
        The copy’s traffic
      </a>
    {/if}
  </p>
{:else if !bench.instance}
  <p class="card notice dim" role="note">{bench.server} is not running. The first request starts it.</p>
{/if}

<style>
  p {
    padding-block: 5px;
  }
</style>
