<script lang="ts">
  import type { InstanceView } from '../../shared/api';
  import { byTrouble } from '../../shared/health/health';
  import StatusMark from '../common/StatusMark.svelte';
  import { steadyOrder } from '../common/steady-order.svelte';
  import { href, route } from './route.svelte';
  import { SCREENS } from './screens';

  const { instances, changed }: { instances: InstanceView[]; changed: string[] } = $props();
  const order = steadyOrder(() => instances.toSorted(byTrouble));
  const [screen, key] = $derived(route.parts);
  const lastByName = $derived(new Map(instances.map((view) => [view.name, view])));
  const shared = $derived(
    new Set(instances.filter((view) => lastByName.get(view.name) !== view).map(({ name }) => name)),
  );
</script>

<nav aria-label="Screens and servers" {...order.handlers}>
  {#each SCREENS as { id, label } (id)}
    <a href={href(id)} aria-current={(screen || 'overview') === id ? 'page' : undefined}>{label}</a>
  {/each}
  {#if instances.length > 0}<h2>Servers</h2>{/if}
  {#each order.rows as view (view.key)}
    {const hasNews = $derived(changed.includes(view.name))}
    <a
      href={href('instance', view.key, ...(hasNews ? ['history'] : []))}
      aria-current={screen === 'instance' && (key === view.key || key === view.id) ? 'page' : undefined}
    >
      <StatusMark level={view.health.level} />
      <span class="clip">
        {view.name}
        {#if shared.has(view.name)}<span class="dim">{view.client.label}</span>{/if}
      </span>
      {#if hasNews}<span class="end tag accent" title="Its tools have changed since you last looked">
          Changed
        </span>{/if}
    </a>
  {/each}
</nav>

<style>
  nav {
    padding: 8px;
    overflow: auto;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }

  a {
    display: flex;
    gap: 8px;
    align-items: center;
    height: 28px;
    padding: 0 8px;
    border-radius: 6px;
  }

  a:hover {
    background: var(--raised);
  }

  a[aria-current] {
    background: var(--selected);
  }

  h2 {
    margin: 14px 8px 4px;
    color: var(--dim);
    font-size: 11px;
  }
</style>
