<script lang="ts">
  import type { InstanceView } from '../../shared/api';
  import { UNKNOWN_CLIENT } from '../../shared/clients/identity';
  import { formatBytes, formatCount, formatDuration, NONE } from '../../shared/format';
  import { isUp } from '../../shared/servers/is-up';
  import { go, href } from '../app/route.svelte';
  import ClientName from '../common/ClientName.svelte';
  import HealthText from '../common/HealthText.svelte';
  import Sparkline from '../common/Sparkline.svelte';
  import StatusMark from '../common/StatusMark.svelte';
  import { steadyOrder } from '../common/steady-order.svelte';
  import InstanceButtons from '../instance/InstanceButtons.svelte';
  import VariablesBadge from '../workbench/logs/VariablesBadge.svelte';

  let {
    views,
    byClient,
    isPointing = $bindable(),
  }: { views: InstanceView[]; byClient: boolean; isPointing: boolean } = $props();
  const order = steadyOrder(() =>
    byClient ? views.toSorted((a, b) => a.client.label.localeCompare(b.client.label)) : views,
  );
  const shown = <T,>(value: T | undefined, format: (value: T) => string) =>
    value === undefined ? NONE : format(value);

  $effect(() => {
    isPointing = order.isHeld;
    return () => (isPointing = false);
  });

  function openRow(event: MouseEvent, view: InstanceView) {
    const isOnControl = (event.target as Element).closest('a, button');
    if (!isOnControl && getSelection()?.isCollapsed) go('instance', view.key);
  }
</script>

<div class="scroll">
  <table class="listing" aria-label="Instances" {...order.handlers}>
    <thead>
      <tr>
        <th class="server">Server</th>
        <th class="client">Client</th>
        <th class="wide" style:width="84px">Control</th>
        <th class="num" style:width="68px">PID</th>
        <th style:width="76px">State</th>
        <th>Health</th>
        <th class="wide" style:width="100px">Calls, 5 min</th>
        <th class="num" style:width="50px">Tools</th>
        <th class="num" style:width="64px">p95</th>
        <th class="num" style:width="58px">CPU</th>
        <th class="num" style:width="78px">Memory</th>
      </tr>
    </thead>
    <tbody>
      {#each order.rows as view, index (view.key)}
        {const session = $derived(isUp(view) ? view.session : undefined)}
        {#if byClient && view.client.label !== order.rows[index - 1]?.client.label}
          <tr class="group"><th colspan="11" scope="rowgroup">{view.client.label}</th></tr>
        {/if}
        <tr onclick={(event) => openRow(event, view)}>
          <td>
            <StatusMark level={view.health.level} /><a href={href('instance', view.key)} title={view.name}>
              <b>{view.name}</b>
            </a>
          </td>
          <td>
            <ClientName
              client={view.client}
            />{#if view.observed?.orphan && view.client.id !== UNKNOWN_CLIENT}<span class="dim">
                , gone
              </span>{/if}
          </td>
          <td class="wide">
            <span class={['tag capital', view.observed ? 'dim' : 'accent']}>{view.control}</span>
          </td>
          <td class="num"><code class="dim">{view.pid ?? NONE}</code></td>
          <td class={['capital', { dim: view.state !== 'running' }]}>{view.state}</td>
          <td class="health">
            <VariablesBadge {view} />
            <HealthText
              health={view.health}
            />{#if view.health.rule === 'observed' && view.observed?.entry}<span class="dim">
                . Attach to see traffic
              </span>{/if}
            <span class={['actions', { always: view.state === 'stopped' }]}>
              <InstanceButtons {view} small />
            </span>
          </td>
          <td class="wide">
            {#if session}<Sparkline counts={session.activity} />{/if}
          </td>
          <td class="num">{shown(session?.counts.tools, formatCount)}</td>
          <td class="num">{shown(session?.latency?.p95, formatDuration)}</td>
          <td class="num">
            {shown(view.process?.usage.cpuPercent, (percent) => `${percent.toFixed(percent < 100 ? 1 : 0)}%`)}
          </td>
          <td class="num">{shown(view.process?.usage.memoryBytes, formatBytes)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  .server {
    width: 14%;
  }

  .client {
    width: 14%;
  }

  td > a {
    margin-left: 8px;
  }

  .capital {
    text-transform: capitalize;
  }

  tbody tr {
    background: var(--bg);
  }

  tbody tr:hover,
  .group {
    background: var(--panel);
  }

  .health {
    position: relative;
    background: inherit;
  }

  .actions {
    position: absolute;
    inset: 0 0 0 auto;
    display: flex;
    gap: 4px;
    align-items: center;
    padding: 0 8px;
    background: inherit;
    opacity: 0;
  }

  tr:hover .actions,
  .actions:focus-within,
  .always {
    opacity: 1;
  }

  @media (width < 1200px) {
    .wide {
      display: none;
    }
  }
</style>
