<script lang="ts">
  import type { Snippet } from 'svelte';
  import { isMenuKey, type Point } from './menus.svelte';

  interface Props {
    label: string;
    count: number;
    row: Snippet<[index: number]>;
    selected?: number;
    onselect: (index: number) => void;
    /** Told which rows are on screen, for a list that fetches them. */
    onrange?: (first: number, size: number) => void;
    /** The selected row's menu is asked for, by pointer or key. */
    onmenu?: (at: Point) => void;
    /** A key that the list has no use for. */
    onkey?: (event: KeyboardEvent) => void;
    /** Stay at the end as rows are added. Scrolling away turns it off, and scrolling back on. */
    follow?: boolean;
  }

  let {
    label,
    count,
    row,
    selected,
    onselect,
    onrange,
    onmenu,
    onkey,
    follow = $bindable(),
  }: Props = $props();
  const id = $props.id();
  const ROW_HEIGHT = 28;
  /**
   * Chromium caps an element's height in device pixels, and scrolls inexactly well before the cap.
   * Past this, the scrollbar maps to rows by proportion.
   */
  const MAX_HEIGHT = 1_000_000;

  let element: HTMLDivElement;
  let viewport = $state(0);
  /** How far down the rows the list is, in pixels. The scrollbar follows this value. */
  let top = $state(0);
  /** Where the scrollbar was last seen or put, to tell the user's moves from ours. */
  let scrollTop = 0;

  const height = $derived(Math.min(count * ROW_HEIGHT, MAX_HEIGHT));
  const maxOffset = $derived(Math.max(0, count * ROW_HEIGHT - viewport));
  const scale = $derived(height === MAX_HEIGHT ? maxOffset / (height - viewport) : 1);
  const offset = $derived(follow ? maxOffset : Math.min(top, maxOffset));
  const first = $derived(Math.floor(offset / ROW_HEIGHT));
  const size = $derived(Math.ceil(viewport / ROW_HEIGHT) + 1);
  const indexes = $derived(
    Array.from({ length: Math.max(0, Math.min(size, count - first)) }, (_, at) => first + at),
  );

  $effect(() => onrange?.(first, size));
  $effect(() => {
    top = offset;
    if (Math.abs(offset / scale - scrollTop) < 1) return;
    element.scrollTop = offset / scale;
    scrollTop = element.scrollTop;
  });

  function moveTo(wanted: number) {
    top = Math.max(0, Math.min(maxOffset, wanted));
    if (follow !== undefined) follow = top === maxOffset;
  }

  function onscroll({ currentTarget: list }: { currentTarget: Element }) {
    if (list.scrollTop === scrollTop || !list.isConnected) return;
    const isDown = list.scrollTop > scrollTop;
    scrollTop = list.scrollTop;
    const isAtEnd = scrollTop >= list.scrollHeight - list.clientHeight - 1;
    // A list that has grown taller moves its own scrollbar up, and that is not the user's doing.
    if (isDown || !isAtEnd) moveTo(isAtEnd ? maxOffset : scrollTop * scale);
  }

  /** Native scrolling skips rows when the scrollbar is scaled, and is undone at once while following. */
  function onwheel(event: WheelEvent) {
    if (event.ctrlKey || event.deltaY === 0 || (scale === 1 && !follow)) return;
    event.preventDefault();
    moveTo(offset + event.deltaY * ([1, ROW_HEIGHT, viewport][event.deltaMode] ?? 1));
  }

  function onkeydown(event: KeyboardEvent) {
    if (onmenu && selected !== undefined && isMenuKey(event)) {
      event.preventDefault();
      reveal(selected);
      const { x, y } = element.getBoundingClientRect();
      return onmenu({ x: x + 120, y: y + (selected + 1) * ROW_HEIGHT - offset });
    }
    const page = size - 2;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity }[
      event.key
    ];
    if (step === undefined || count === 0) return onkey?.(event);
    event.preventDefault();
    const from = selected ?? (follow ? count : first - 1);
    const index = Math.max(0, Math.min(count - 1, from + step));
    reveal(index);
    select(index);
  }

  /** Scrolls as little as will show the row, or else puts it in the middle. */
  export function reveal(index: number, isCentred = false) {
    const start = index * ROW_HEIGHT;
    const nearest = Math.max(Math.min(offset, start), start + ROW_HEIGHT - viewport);
    top = Math.max(0, isCentred ? start - Math.floor(size / 2 - 1) * ROW_HEIGHT : nearest);
    if (follow) follow = false;
  }

  export function focus() {
    element.focus();
  }

  function select(index: number) {
    if (follow) follow = false;
    onselect(index);
  }
</script>

<div
  bind:this={element}
  bind:clientHeight={viewport}
  class="scroll"
  role="listbox"
  tabindex="0"
  aria-label={label}
  aria-activedescendant={selected !== undefined && indexes.includes(selected)
    ? `${id}-${selected}`
    : undefined}
  {onscroll}
  {onwheel}
  {onkeydown}
>
  <div style:height="{height}px">
    <div class="window" style:height="{Math.min(viewport, height)}px">
      {#each indexes as index (index)}
        <div
          id="{id}-{index}"
          role="option"
          tabindex="-1"
          aria-selected={index === selected}
          aria-posinset={index + 1}
          aria-setsize={count}
          style:top="{index * ROW_HEIGHT - offset}px"
          style:height="{ROW_HEIGHT}px"
          onmousedown={(event) => {
            event.preventDefault();
            element.focus();
            select(index);
          }}
          oncontextmenu={(event) => {
            if (!onmenu) return;
            event.preventDefault();
            onmenu({ x: event.clientX, y: event.clientY });
          }}
        >
          {@render row(index)}
        </div>
      {/each}
    </div>
  </div>
</div>

<style>
  .scroll {
    scrollbar-gutter: stable;
    overflow-anchor: none;
  }

  .window {
    position: sticky;
    top: 0;
    overflow: clip;
  }

  [role='option'] {
    position: absolute;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    width: 100%;
    border-bottom: 1px solid var(--faint-line);
    cursor: default;
  }

  [role='option']:hover {
    background: var(--panel);
  }

  [role='option'][aria-selected='true'] {
    background: var(--selected);
  }
</style>
