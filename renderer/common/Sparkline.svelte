<script lang="ts">
  import { plural } from '../../shared/common/format';

  const { counts }: { counts: number[] } = $props();
  const [WIDTH, HEIGHT] = [84, 16];
  const total = $derived(counts.reduce((sum, count) => sum + count, 0));
  const points = $derived(
    counts.map(
      (count, index) =>
        `${(index / (counts.length - 1)) * WIDTH},${HEIGHT - 2 - (count / Math.max(...counts)) * (HEIGHT - 4)}`,
    ),
  );
</script>

{#if total > 0}
  <svg width={WIDTH} height={HEIGHT} role="img">
    <title>{plural(total, 'call')} in five minutes</title>
    <polyline points={points.join(' ')} />
  </svg>
{/if}

<style>
  svg {
    vertical-align: middle;
    fill: none;
    stroke: var(--accent);
    stroke-width: 1.2;
  }
</style>
