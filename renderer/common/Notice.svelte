<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { HealthLevel } from '../../shared/health/health';
  import StatusMark from './StatusMark.svelte';

  const { label, level, children }: { label: string; level: HealthLevel; children: Snippet } = $props();
</script>

<section class="card notice" aria-label={label}><StatusMark {level} />{@render children()}</section>
