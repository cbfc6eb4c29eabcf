<script lang="ts">
  import {
    describeTapProblem,
    tapProblemsOf,
    type ConfiguredServer,
  } from '../../../shared/configs/configured';
  import StatusMark from '../../common/StatusMark.svelte';
  import { preview } from './actions';

  const { servers }: { servers: ConfiguredServer[] } = $props();
</script>

{#each tapProblemsOf(servers) as { problem, affected, names } (problem.reason)}
  <section class="card notice" aria-label="Broken tap">
    <StatusMark level={problem.startsServer ? 'warning' : 'failing'} />
    <p class="prose">
      <b>{names.join(', ')}</b>: {describeTapProblem(problem)}.
      {#if !problem.isRepairable}Detach, then attach again.{/if}
    </p>
    <button class="end" onclick={() => preview('detach', affected)}>Detach</button>
    {#if problem.isRepairable}<button onclick={() => preview('attach', affected)}>Repair</button>{/if}
  </section>
{/each}
