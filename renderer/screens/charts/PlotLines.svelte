<script lang="ts">
  import { pathsOf, type Plot } from './plots';

  const { plot, top, width, height }: { plot: Plot; top: number; width: number; height: number } = $props();
  const WIDEST_BAR = 14;

  const step = $derived(width / (plot.series[0]?.values.length ?? 1));
  const barWidth = $derived(Math.max(1, Math.min(WIDEST_BAR, step - 2)));
  const x = (at: number) => (at + 0.5) * step;
  const y = (value: number) => height * (1 - value / top);
  // One error among thousands must still show.
  const bar = (value: number | undefined, at: number) =>
    value ? `M${x(at)} ${height}V${Math.min(y(value), height - 2)}` : '';
</script>

<path class="grid" d="M0 0.5H{width}" />
<path class="base" d="M0 {height + 0.5}H{width}" />
{#each plot.series as { values, look } (look)}
  {#if look.endsWith('bars')}
    <path class={look} d={values.map(bar).join('')} stroke-width={barWidth} />
  {:else}
    {const { line, dots } = $derived(pathsOf(values, x, y))}
    <path class={look} d={line} />
    <path class={[look, 'dots']} d={dots} />
  {/if}
{/each}

<style>
  path {
    fill: none;
    stroke: var(--accent);
  }

  .grid {
    stroke: var(--faint-line);
  }

  .base {
    stroke: var(--line);
  }

  .bars {
    opacity: 0.8;
  }

  .failing {
    stroke: var(--failing);
  }

  .line {
    stroke-width: 1.4;
    stroke-linejoin: round;
  }

  .dashed {
    stroke: var(--dim);
    stroke-dasharray: 3 2;
  }

  .dots {
    stroke-width: 4.5;
    stroke-linecap: round;
    stroke-dasharray: none;
  }

  .dashed.dots {
    stroke-width: 3;
    stroke-linecap: square;
  }
</style>
