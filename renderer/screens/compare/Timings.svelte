<script lang="ts">
  import type { Timing } from '../../../shared/compare/calls';
  import { formatCount, formatDuration, NONE } from '../../../shared/common/format';
  import Empty from '../../common/Empty.svelte';

  const { timings }: { timings: Timing[] } = $props();
  const FIGURES = [
    { key: 'calls', label: 'Calls', format: formatCount },
    { key: 'p50', label: 'Median', format: formatDuration },
    { key: 'p95', label: 'p95', format: formatDuration },
  ] as const;
</script>

{#if timings.length === 0}
  <Empty title="No call was answered on either side" />
{:else}
  <div class="scroll">
    <table class="listing" aria-label="Timing">
      <thead>
        <tr>
          <th>Call</th>
          {#each FIGURES as { label } (label)}
            <th class="num">{label} before</th><th class="num">{label} after</th>
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each timings as { label, sides } (label)}
          <tr>
            <td><code>{label}</code></td>
            {#each FIGURES as { key, format } (key)}
              {#each sides as side, index (index)}
                <td class={['num', { dim: index === 0 }]}>{side ? format(side[key]) : NONE}</td>
              {/each}
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
{/if}

<style>
  th.num {
    width: 104px;
  }
</style>
