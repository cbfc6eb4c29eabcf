<script lang="ts">
  import { formatAge, formatBytes, formatClock, formatDuration } from '../../shared/format';
  import { MARK_WORDS } from '../../shared/session/parts';
  import type { TrafficRow } from '../../shared/traffic/api';
  import { deck } from '../app/deck.svelte';
  import { compareHref } from '../compare/choices';

  /** With no row, the headings. */
  const { row, session = '' }: { row?: TrafficRow; session?: string } = $props();
  const ARROWS = { client: '→', server: '←', stderr: '·', deck: '' };
  const TONES: Partial<Record<string, string>> = {
    ok: 'ok',
    waiting: 'accent',
    listening: 'accent',
    'needs input': 'accent',
  };
</script>

{#if !row}
  <div class="line headings" aria-hidden="true">
    <span>Time</span><span></span><span>Message</span><span>Status</span><span class="num">Took</span><span
      class="num size"
    >
      Size
    </span>
  </div>
{:else if row.from === 'deck'}
  <div class="line event">
    <code class="dim">{formatClock(row.time)}</code>
    <span class={['clip', { failing: row.trouble }]} title={row.label}>{row.label}</span>
    {#if row.changedRun}<a
        class="accent"
        tabindex="-1"
        href={compareHref(session, row.changedRun)}
        onmousedown={(event) => event.stopPropagation()}
      >
        Compare
      </a>{/if}
  </div>
{:else}
  <div class="line">
    <code class="dim">{formatClock(row.time)}</code>
    <span class="dim" title="From {row.from}">{ARROWS[row.from]}</span>
    <code class="clip dim">
      <span class={{ label: row.from !== 'stderr' && row.mark !== 'private' && row.mark !== 'withheld' }}>
        {row.label}
      </span>
      {#if row.httpStatus}<span title="HTTP status">[{row.httpStatus}]</span>{/if}
      {#if row.mark}<i>{MARK_WORDS[row.mark]}</i>{/if}
      {row.detail}
    </code>
    <span class={['clip', row.trouble ? 'failing' : (TONES[row.status ?? ''] ?? 'dim')]}>{row.status}</span>
    <span class="num">
      {row.took !== undefined
        ? formatDuration(row.took)
        : row.status === 'waiting'
          ? formatAge(deck.now - row.time)
          : ''}
    </span>
    <span class="num dim size">{row.size === undefined ? '' : formatBytes(row.size)}</span>
  </div>
{/if}

<style>
  .line {
    display: grid;
    grid-template-columns: 92px 14px minmax(0, 1fr) 88px 58px 56px;
    gap: 8px;
    align-items: center;
    padding: 0 12px 0 16px;
    white-space: nowrap;
  }

  .headings {
    flex: none;
    height: 28px;
    overflow: hidden;
    scrollbar-gutter: stable;
    border-bottom: 1px solid var(--faint-line);
  }

  .event {
    grid-template-columns: 92px minmax(0, max-content) auto;
    justify-content: start;
    background: color-mix(in srgb, var(--dim) 9%, transparent);
  }

  .label {
    color: var(--text);
  }

  @container (width < 600px) {
    .line:not(.event) {
      grid-template-columns: 92px 14px minmax(0, 1fr) 66px 52px;
    }

    .size {
      display: none;
    }
  }
</style>
