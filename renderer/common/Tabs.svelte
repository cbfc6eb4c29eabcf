<script lang="ts">
  import { href } from '../state/route.svelte';

  /** `tabs` holds labels by id. A tab's address is `route` and then its id. */
  const {
    of,
    tabs,
    route,
    current,
  }: { of: string; tabs: Record<string, string>; route: string[]; current: string } = $props();
</script>

<nav aria-label="Views of {of}">
  {#each Object.entries(tabs) as [id, label] (id)}
    <a href={href(...route, id)} aria-current={id === current ? 'page' : undefined}>{label}</a>
  {/each}
</nav>
