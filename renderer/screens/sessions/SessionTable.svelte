<script lang="ts">
  import type { SvelteMap } from 'svelte/reactivity';
  import { formatAge, formatBytes, formatCount, formatDateTime, NONE } from '../../../shared/common/format';
  import type { PickedSession, SessionPage, SessionRow } from '../../../shared/health/sessions-api';
  import ClientName from '../../common/ClientName.svelte';
  import HealthText from '../../common/HealthText.svelte';
  import StatusMark from '../../common/StatusMark.svelte';
  import { href } from '../../state/route.svelte';

  interface Props {
    page: SessionPage;
    picked: SvelteMap<string, PickedSession>;
    /** Told which rows to fetch. */
    onrange: (start: number, count: number) => void;
    onpickall: () => unknown;
    onpin: (row: SessionRow) => unknown;
  }

  const { page, picked, onrange, onpickall, onpin }: Props = $props();
  const ROW_HEIGHT = 28;
  /** Rows are fetched in steps of this many, with a step to spare on each side. */
  const STEP = 20;

  let viewport = $state(0);
  let scrollTop = $state(0);
  const start = $derived(Math.max(0, Math.floor(scrollTop / ROW_HEIGHT / STEP) - 1) * STEP);
  const count = $derived(Math.min(500, Math.ceil(viewport / ROW_HEIGHT) + 3 * STEP));
  $effect(() => onrange(start, count));
</script>

<div
  class="scroll"
  bind:clientHeight={viewport}
  onscroll={(event) => (scrollTop = event.currentTarget.scrollTop)}
>
  <div style:padding-top="{page.start * ROW_HEIGHT}px" style:min-height="{(page.shown + 1) * ROW_HEIGHT}px">
    <table class="listing" aria-label="Sessions" aria-rowcount={page.shown + 1}>
      <thead>
        <tr>
          <th class="control" style:width="34px">
            <input
              type="checkbox"
              aria-label="Select all"
              checked={picked.size > 0}
              indeterminate={picked.size > 0 && picked.size < page.shown}
              onchange={() => (picked.size > 0 ? picked.clear() : onpickall())}
            />
          </th>
          <th style:width="26px"><span class="unseen">Pinned</span></th>
          <th>Server</th>
          <th style:width="19%">Client</th>
          <th style:width="154px">Started</th>
          <th class="num" style:width="80px">Lasted</th>
          <th class="wide" style:width="17%">Health</th>
          <th class="num wide" style:width="72px">Messages</th>
          <th class="num" style:width="74px">Size</th>
        </tr>
      </thead>
      <tbody>
        {#each page.rows as row, at (row.id)}
          {const { id, name, label, facts, startedAt, problem } = $derived(row)}
          {const about = $derived(`${name} ${facts?.version ?? ''}, ${formatDateTime(startedAt)}`)}
          <tr aria-rowindex={page.start + at + 2} class={{ picked: picked.has(id) }}>
            <td class="control">
              <input
                type="checkbox"
                aria-label="Select {about}"
                checked={picked.has(id)}
                onchange={() => picked.delete(id) || picked.set(id, row)}
              />
            </td>
            <td class="control pin">
              <button
                aria-label="Pin {about}"
                aria-pressed={row.pinned}
                title={row.pinned ? 'Pinned, so it is never pruned' : 'Pin it, so that it is never pruned'}
                onclick={() => onpin(row)}
              >
                <svg viewBox="0 0 16 16" aria-hidden="true">
                  <path d="M5 2h6l-1 1v4l2.5 3h-9L6 7V3zM8 10v5" />
                </svg>
              </button>
            </td>
            {#if problem === undefined}
              <td title={[label, name, facts?.health.reason].filter(Boolean).join('\n')}>
                <StatusMark level={facts?.health.level ?? 'unknown'} /><a
                  href={href('instance', id, 'traffic')}
                >
                  <b>{label ?? name}</b> <span class="dim">{label ? name : ''} {facts?.version}</span>
                </a>
              </td>
              <td>
                {#if facts}<ClientName client={facts.client} />{/if}
              </td>
              <td><code class="dim">{formatDateTime(startedAt)}</code></td>
              <td class="num">
                {#if row.live}<span class="tag ok">live</span>{:else if row.imported}<span class="tag dim">
                    imported
                  </span>{:else}{facts ? formatAge(facts.lasted) : NONE}{/if}
              </td>
            {:else}
              <td colspan="4" class="warning" title={problem}>Cannot read {id}: {problem}</td>
            {/if}
            <td class="wide">
              {#if facts}<HealthText health={facts.health} />{/if}
            </td>
            <td class="num wide">{facts ? formatCount(facts.messages) : NONE}</td>
            <td class="num">{formatBytes(row.bytes)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
    {#if page.shown === 0}<p class="bar dim">No session matches.</p>{/if}
  </div>
</div>

<style>
  .scroll {
    container-type: inline-size;
    overflow-anchor: none;
  }

  @container (width < 800px) {
    .wide {
      display: none;
    }
  }

  a {
    margin-left: 8px;
  }

  a:hover b {
    text-decoration: underline;
  }

  .listing .control {
    padding-right: 0;
    text-overflow: clip;
  }

  .control > * {
    vertical-align: middle;
  }

  .listing thead th {
    z-index: 1;
  }

  .picked {
    background: var(--selected);
  }

  .pin {
    padding-left: 2px;
  }

  .pin button {
    width: 24px;
    height: 24px;
    padding: 5px;
    border: 0;
    background: none;
    color: var(--dim);
  }

  svg {
    display: block;
    fill: none;
    stroke: currentColor;
    stroke-linejoin: round;
    opacity: 0.5;
  }

  .pin [aria-pressed='true'] svg {
    color: var(--accent);
    fill: currentColor;
    opacity: 1;
  }
</style>
