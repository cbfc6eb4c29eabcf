<script lang="ts">
  import { formatCount } from '../../shared/format';
  import type { SessionSummary } from '../../shared/session/report';
  import { api } from '../app/deck.svelte';
  import Empty from '../common/Empty.svelte';
  import { load } from '../common/load.svelte';
  import Pending from '../common/Pending.svelte';
  import VirtualList from '../common/VirtualList.svelte';
  import TrafficDetail from './TrafficDetail.svelte';
  import TrafficLine from './TrafficLine.svelte';

  const { session }: { session: SessionSummary } = $props();
  /** Rows are fetched in blocks, with one to spare on each side, so that scrolling seldom waits. */
  const BLOCK = 100;

  let filter = $state('');
  // svelte-ignore state_referenced_locally (only how it starts)
  let follow = $state(session.live);
  let block = $state(0);
  let selected = $state<number>();
  let polls = $state(0);

  const id = $derived(session.id);
  const version = $derived(`${session.bytes} ${session.live} ${polls}`);
  const page = load(async () => {
    void version;
    const fetched = await api.traffic(
      { scope: [id], filter, folds: true },
      follow ? null : Math.max(0, block - 1) * BLOCK,
      3 * BLOCK,
    );
    if (fetched.indexed < 1) polls++;
    return fetched;
  });
  const rowAt = (position: number) => page.value?.rows[position - page.value.start];

  /** The selected row is remembered by index too, since it may scroll out of the rows that are held. */
  let lastIndex: number | undefined;
  const detailIndex = $derived(
    (lastIndex = selected === undefined ? undefined : (rowAt(selected)?.index ?? lastIndex)),
  );
</script>

<div class="bar">
  <input
    class="mono"
    type="search"
    maxlength="1000"
    aria-label="Filter traffic"
    placeholder="Filter by any text"
    bind:value={filter}
    oninput={() => (selected = undefined)}
  />
  {#if page.value}
    {const { shown, total, indexed } = $derived(page.value)}
    {#if indexed < 1}<progress aria-label="Reading the recording" value={indexed}></progress>{/if}
    <span class="dim">{formatCount(shown)} of {formatCount(total)}</span>
  {/if}
  {#if session.live}<button aria-pressed={follow} onclick={() => (follow = !follow)}>Follow</button>{/if}
</div>

{#if !page.value}
  <Pending error={page.error} />
{:else if page.value.shown === 0 && page.value.indexed === 1}
  <Empty title={filter ? `Nothing contains “${filter}”` : 'No traffic yet'} />
{:else}
  <div class={['split', { open: detailIndex !== undefined }]}>
    <div class="column rows">
      <TrafficLine />
      <VirtualList
        label="Traffic"
        count={page.value.shown}
        {selected}
        bind:follow
        onselect={(position) => (selected = position)}
        onrange={(first) => (block = Math.floor(first / BLOCK))}
      >
        {#snippet row(position)}
          {const held = $derived(rowAt(position))}
          {#if held}<TrafficLine row={held} session={id} />{/if}
        {/snippet}
      </VirtualList>
    </div>
    {#if detailIndex !== undefined}
      <TrafficDetail
        {id}
        index={detailIndex}
        status={rowAt(selected ?? 0)?.status}
        onclose={() => (selected = undefined)}
      />
    {/if}
  </div>
{/if}

<style>
  input {
    flex: 1;
  }

  .rows {
    container-type: inline-size;
  }

  .open {
    grid-template-columns: minmax(0, 1fr) 38%;
  }
</style>
