<script lang="ts">
  import { formatCount, formatDuration, NONE } from '../../../shared/common/format';
  import type { TrafficStats } from '../../../shared/traffic/api';
  import ShowMore from '../../common/ShowMore.svelte';

  const { tools, linkTo }: { tools: TrafficStats['tools']; linkTo: (tool: string) => string } = $props();
  const [FIRST_ROWS, MORE_ROWS] = [10, 100];
  const COLUMNS = [
    { key: 'calls', label: 'Calls', format: formatCount },
    { key: 'errors', label: 'Errors', format: formatCount },
    { key: 'p50', label: 'p50', format: formatDuration },
    { key: 'p95', label: 'p95', format: formatDuration },
    { key: 'tokens', label: 'Tokens a result', format: formatCount },
    { key: 'totalTokens', label: 'Tokens in all', format: formatCount },
  ] as const;
  type Key = 'tool' | (typeof COLUMNS)[number]['key'];
  const byName = new Intl.Collator('en', { numeric: true }).compare;

  let order = $state<{ key: Key; sign: number }>({ key: 'calls', sign: -1 });
  let rows = $state(FIRST_ROWS);

  const sorted = $derived.by(() => {
    const { key, sign } = order;
    if (key === 'tool') return tools.toSorted((a, b) => sign * byName(a.tool, b.tool));
    // A tool without a value comes last either way.
    const rank = (value?: number) => (value === undefined ? Number.MAX_VALUE : sign * value);
    return tools.toSorted((a, b) => rank(a[key]) - rank(b[key]) || (a.tool < b.tool ? -1 : 1));
  });

  function sortBy(key: Key) {
    order = { key, sign: key === order.key ? -order.sign : key === 'tool' ? 1 : -1 };
  }
</script>

{#snippet heading(key: Key, label: string)}
  {const direction = $derived(order.sign > 0 ? 'ascending' : 'descending')}
  <th class={[key, { num: key !== 'tool' }]} aria-sort={key === order.key ? direction : undefined}>
    <button class="plain" onclick={() => sortBy(key)}>
      {label}{#if key === order.key}<span aria-hidden="true">&nbsp;{order.sign > 0 ? '↑' : '↓'}</span>{/if}
    </button>
  </th>
{/snippet}

<table aria-label="Calls by tool">
  <thead>
    <tr>
      {@render heading('tool', 'Tool')}
      {#each COLUMNS as { key, label } (key)}{@render heading(key, label)}{/each}
    </tr>
  </thead>
  <tbody>
    {#each sorted.slice(0, rows) as row (row.tool)}
      <tr>
        <td class="clip">
          <a class="mono accent" href={linkTo(row.tool)} title="Traffic of {row.tool}">{row.tool}</a>
        </td>
        {#each COLUMNS as { key, format } (key)}
          {const value = $derived(row[key])}
          <td class={['num', key === 'errors' && (value ? 'failing' : 'dim')]}>
            {value === undefined ? NONE : format(value)}
          </td>
        {/each}
      </tr>
    {/each}
  </tbody>
</table>
<ShowMore left={tools.length - rows} noun="tool" onclick={() => (rows += MORE_ROWS)} />

<style>
  table {
    table-layout: fixed;
  }

  :is(th, td):first-child {
    padding-left: 0;
  }

  th.num {
    width: 76px;
  }

  th:is(.tokens, .totalTokens) {
    width: 116px;
  }

  th button {
    padding: 4px 0;
    outline-offset: 1px;
  }

  th[aria-sort],
  th:hover {
    color: var(--text);
  }

  tbody tr:hover {
    background: var(--panel);
  }
</style>
