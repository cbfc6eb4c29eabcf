<script lang="ts">
  import { untrack } from 'svelte';
  import { plural } from '../../../shared/common/format';
  import type { TrafficRow } from '../../../shared/traffic/api';
  import { copyText } from '../../common/copy-text';
  import { isCopyKey, type MenuItem, type Point, menus } from '../../common/menus.svelte';
  import VirtualList from '../../common/VirtualList.svelte';
  import type { Feed } from './feed.svelte';
  import { termsOf, withTerm } from './filtering';
  import { readRow } from './parts';
  import { sessionHref, spanOf } from './rows';
  import TrafficLine from './TrafficLine.svelte';

  const { feed, isLive, isMerged }: { feed: Feed; isLive: boolean; isMerged: boolean } = $props();
  const TICK_MS = 100;

  let list = $state<VirtualList>();
  let now = $state(Date.now());
  /** How many rows there were when the user was last at the end, or changed the query. */
  let seen = $state(Infinity);

  const count = $derived(feed.page?.shown ?? 0);
  const query = $derived(feed.page?.query);
  const found = $derived(feed.page?.found);
  const isFinished = $derived(feed.page?.indexed === 1);
  const onScreen = $derived(
    Array.from({ length: feed.range.size - 1 }, (_, at) => feed.rowAt(feed.range.first + at) ?? []).flat(),
  );
  const span = $derived(spanOf(onScreen, now));
  const isWaiting = $derived(onScreen.some(({ status }) => status === 'waiting'));

  $effect(() => {
    if (!isWaiting) return;
    now = Date.now();
    const timer = setInterval(() => (now = Date.now()), TICK_MS);
    return () => clearInterval(timer);
  });
  $effect(() => {
    void query;
    seen = Infinity;
    untrack(() => feed.follow || found !== undefined || list?.reveal(0));
  });
  $effect(() => {
    void query;
    if (found !== undefined) untrack(() => feed.follow || list?.reveal(found, true));
  });
  $effect(() => {
    if (feed.follow || (isFinished && seen > count)) seen = count;
  });

  export const focus = () => list?.focus();

  const copy = (row: TrafficRow) => copyText(readRow(row));

  function menuFor(row: TrafficRow): MenuItem[][] {
    const terms = termsOf(row, isMerged);
    const adding = (verb: string, sign: string) =>
      terms.map((term) => ({
        label: `${verb} ${term}`,
        action: () => (feed.filter = withTerm(feed.filter, sign + term)),
      }));
    return [
      adding('Only', ''),
      adding('Hide', '-'),
      [
        ...(query?.filter ? [{ label: 'Show in context', action: () => feed.showInContext(row) }] : []),
        ...(isMerged ? [{ label: 'Open its session', action: () => location.assign(sessionHref(row)) }] : []),
        { label: 'Copy', action: () => copy(row) },
      ],
    ];
  }

  function onmenu(at: Point) {
    const row = feed.rowAt(feed.position);
    if (row) menus.open = { label: 'Row', at, groups: menuFor(row) };
  }

  function onkey(event: KeyboardEvent) {
    const row = feed.rowAt(feed.position);
    if (row && isCopyKey(event)) void copy(row);
    else if (event.ctrlKey || event.metaKey || event.altKey) return;
    else if (event.key === 'Escape') feed.select(undefined);
    else if (event.key === 'f' && isLive) feed.follow = !feed.follow;
    else if (event.key === 'u') feed.folds = !feed.folds;
    else return;
    event.preventDefault();
  }
</script>

<TrafficLine {span} {now} {isMerged} />
<VirtualList
  bind:this={list}
  bind:follow={feed.follow}
  label="Traffic"
  {count}
  selected={feed.position}
  onselect={(position) => feed.select(position)}
  onrange={(first, size) => (feed.range = { first, size })}
  {onmenu}
  {onkey}
>
  {#snippet row(position)}
    {const held = $derived(feed.rowAt(position))}
    {#if held}<TrafficLine row={held} {span} {now} {isMerged} />{/if}
  {/snippet}
</VirtualList>
{#if isLive && !feed.follow && count > seen && feed.range.first + feed.range.size <= count}
  <button
    class="main"
    onclick={() => {
      feed.follow = true;
      focus();
    }}
  >
    ↓ {plural(count - seen, 'new row')}
  </button>
{/if}

<style>
  button {
    position: absolute;
    bottom: 12px;
    left: 50%;
    border-radius: 15px;
    box-shadow: 0 4px 12px #0005;
    translate: -50%;
  }
</style>
