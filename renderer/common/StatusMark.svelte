<script lang="ts">
  import type { HealthLevel } from '../../shared/health/health';

  const { level, label = level }: { level: HealthLevel; label?: string } = $props();
</script>

<svg class={level} viewBox="0 0 10 10" role="img" aria-label={label}>
  {#if level === 'failing'}
    <rect x="0.5" y="0.5" width="9" height="9" rx="1" />
  {:else if level === 'warning'}
    <path d="M5 0.3L10 9.5H0z" />
  {:else if level === 'ok'}
    <circle cx="5" cy="5" r="4.7" />
  {:else}
    <circle cx="5" cy="5" r="4" fill="none" stroke="currentColor" stroke-width="1.2" />
  {/if}
</svg>

<style>
  svg {
    flex: none;
    width: 10px;
    height: 10px;
    fill: currentColor;
  }
</style>
