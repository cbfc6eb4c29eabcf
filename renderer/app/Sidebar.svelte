<script lang="ts">
  import { deck } from '../state/deck.svelte';
  import type { InstanceView } from '../../shared/health/instance-view';
  import { COMMANDS } from '../../shared/desktop/commands';
  import { byTrouble } from '../../shared/health/health';
  import { menuHandlers } from '../common/menus.svelte';
  import StatusMark from '../common/StatusMark.svelte';
  import { steadyOrder } from '../common/steady-order.svelte';
  import { menuOf } from '../screens/instance/actions';
  import { groupCopies, type Copies } from '../screens/overview/copies';
  import { href, route } from '../state/route.svelte';

  const { instances, changed }: { instances: InstanceView[]; changed: string[] } = $props();
  const SCREENS = COMMANDS.filter((command) => command.route);
  const order = steadyOrder(() => groupCopies(instances.toSorted(byTrouble)));
  const [screen, key] = $derived(route.parts);
  const names = $derived(order.rows.map(({ views }) => views[0].name));
  const isCurrent = (view: InstanceView) => screen === 'instance' && (key === view.key || key === view.id);
</script>

{#snippet server(views: Copies['views'], note = '')}
  {const [view] = $derived(views)}
  {const hasNews = $derived(changed.includes(view.serverId))}
  <a
    class="inline"
    href={href('instance', view.key, ...(hasNews ? ['history'] : []))}
    title="{view.name}, {view.client.label}: {view.health.reason}"
    aria-current={isCurrent(view) ? 'page' : undefined}
    {...menuHandlers(() => menuOf(views))}
  >
    <StatusMark level={view.health.level} />
    <span class="clip">
      {view.name}
      <span class="dim">{views.length > 1 ? `×${views.length} ` : ''}{note}</span>
    </span>
    {#if hasNews}<span class="end tag accent" title="Its tools have changed since you last looked">
        Changed
      </span>{/if}
  </a>
{/snippet}

<nav aria-label="Screens and servers" {...order.handlers}>
  {#each SCREENS as { id, label } (id)}
    <a class="inline" href={href(id)} aria-current={(screen || 'overview') === id ? 'page' : undefined}>
      {label}
    </a>
  {/each}
  {#if instances.length > 0}<h2>Servers</h2>{/if}
  {#each order.rows as { key: group, views } (group)}
    {const [{ name, serverId, client }] = $derived(views)}
    {#if views.length > 1 && views.some(isCurrent)}
      {#each views as view (view.key)}{@render server([view], view.pid ? `PID ${view.pid}` : '')}{/each}
    {:else}
      {@render server(
        views,
        deck.namesakes.get(serverId) ?? (names.indexOf(name) === names.lastIndexOf(name) ? '' : client.label),
      )}
    {/if}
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
