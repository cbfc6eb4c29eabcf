<script lang="ts">
  import { SvelteMap } from 'svelte/reactivity';
  import { formatCount, plural, truncate } from '../../shared/common/format';
  import { nodeAt, textOfNode, type JsonNode } from '../../shared/common/json-outline';
  import { MASK } from '../../shared/masking/names';
  import { escapeControls } from '../../shared/common/terminal-text';
  import { copyText } from './copy-text';
  import { JsonLayout, MEMBERS_STEP, type JsonLine } from './json-lines';
  import { isCopyKey, isMenuKey, type Point, menus } from './menus.svelte';

  interface Props {
    label: string;
    json: string;
    root: JsonNode;
    /** Of `root`. */
    path?: string;
    /** All of the text, where `json` is only its start. */
    whole?: () => Promise<string>;
  }

  const { label, json, root, path = '', whole = () => Promise.resolve(json) }: Props = $props();
  const id = $props.id();
  const [SHORT_TEXT, LONG_TEXT, DEEPEST_INDENT] = [400, 20_000, 16];

  const toggled = new SvelteMap<number, number>();
  let activeId = $state<string>();

  const layout = $derived(new JsonLayout(json, root, path));
  const atFirst = $derived(layout.openAtFirst());
  const opened = $derived(new Map([...atFirst, ...toggled]));
  const lines = $derived(layout.lines(opened));
  const active = $derived(lines.find((line) => line.id === activeId) ?? lines[0]);

  const canOpen = ({ count, node, left }: JsonLine) =>
    !left && (count === undefined ? node.end - node.start > SHORT_TEXT : count > 0);
  const elementOf = (line: JsonLine) => document.getElementById(`${id}-${line.id}`);

  function shown({ node, count, isOpen }: JsonLine): [text: string, tone: string] {
    const mark = json[node.start];
    if (count !== undefined) {
      const [empty, noun] = mark === '[' ? ['[]', 'item'] : ['{}', 'key'];
      return [count === 0 ? empty : `${mark} ${plural(count, noun)} ${empty[1]}`, 'dim'];
    }
    const limit = isOpen ? LONG_TEXT : SHORT_TEXT;
    const text = escapeControls(truncate(textOfNode(json, node), limit));
    return mark === '"' ? [`"${text}"`, text === MASK ? 'dim' : 'ok'] : [text, 'warning'];
  }

  function toggle(line: JsonLine) {
    const { start } = line.node;
    if (line.left) toggled.set(start, (opened.get(start) ?? 0) + MEMBERS_STEP);
    else if (canOpen(line)) toggled.set(start, line.isOpen ? 0 : MEMBERS_STEP);
  }

  const copyValue = ({ node }: JsonLine) =>
    copyText(whole().then((all) => textOfNode(all, nodeAt(all, node.start))));

  function openMenu(line: JsonLine, at: Point) {
    const items = [
      { label: 'Copy value', action: () => copyValue(line) },
      { label: 'Copy path', action: () => copyText(line.path) },
    ];
    menus.open = { label: 'Value', at, groups: [items] };
  }

  function moveTo(line: JsonLine | undefined) {
    if (!line) return;
    activeId = line.id;
    elementOf(line)?.scrollIntoView({ block: 'nearest' });
  }

  function onkeydown(event: KeyboardEvent) {
    if (!active) return;
    const at = lines.indexOf(active);
    const isOpen = canOpen(active) && active.isOpen;
    const parent = () => lines.slice(0, at).findLast(({ level }) => level < active.level);
    const act = {
      ArrowDown: () => moveTo(lines[at + 1]),
      ArrowUp: () => moveTo(lines[at - 1]),
      Home: () => moveTo(lines[0]),
      End: () => moveTo(lines.at(-1)),
      ArrowRight: () => (isOpen ? moveTo(lines[at + 1]) : toggle(active)),
      ArrowLeft: () => (isOpen ? toggle(active) : moveTo(parent())),
      Enter: () => toggle(active),
    }[event.key];
    if (act) act();
    else if (isCopyKey(event)) void copyValue(active);
    else if (isMenuKey(event)) {
      const { x = 0, y = 0 } = elementOf(active)?.getBoundingClientRect() ?? {};
      openMenu(active, { x: x + 40, y: y + 20 });
    } else return;
    event.preventDefault();
  }
</script>

<div
  class="mono"
  role="tree"
  tabindex="0"
  aria-label={label}
  aria-activedescendant="{id}-{active?.id}"
  {onkeydown}
>
  {#each lines as line (line.id)}
    <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the tree has the focus and the keys) -->
    <div
      id="{id}-{line.id}"
      role="treeitem"
      aria-level={line.level}
      aria-selected={line === active}
      aria-expanded={canOpen(line) ? line.isOpen : undefined}
      style:padding-left="{Math.min(line.level, DEEPEST_INDENT) * 14}px"
      onmousedown={() => (activeId = line.id)}
      onclick={() => getSelection()?.toString() || toggle(line)}
      oncontextmenu={(event) => {
        event.preventDefault();
        openMenu(line, { x: event.clientX, y: event.clientY });
      }}
    >
      {#if line.left}
        <span class="accent">Show more ({formatCount(line.left)} left)</span>
      {:else}
        {const [text, tone] = $derived(shown(line))}
        {#if line.level > 1}
          <span class="accent">{escapeControls(truncate(String(line.node.key), SHORT_TEXT))}</span>:
        {/if}
        <span class={['prose', tone]}>{text}</span>
      {/if}
    </div>
  {/each}
</div>

<style>
  [role='tree'] {
    outline: none;
    overflow-wrap: anywhere;
  }

  [role='treeitem'] {
    position: relative;
    border-radius: 4px;
  }

  [role='treeitem']:hover {
    background: var(--panel);
  }

  :focus > [aria-selected='true'] {
    background: var(--selected);
  }

  :focus-visible > [aria-selected='true'] {
    outline: 1px solid var(--accent);
  }

  [aria-expanded]::before {
    content: '';
    position: absolute;
    margin: 6px 0 0 -11px;
    border: solid transparent;
    border-width: 4px 0 4px 6px;
    border-left-color: var(--dim);
  }

  [aria-expanded='true']::before {
    rotate: 90deg;
  }
</style>
