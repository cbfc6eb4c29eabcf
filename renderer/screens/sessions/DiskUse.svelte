<script lang="ts">
  import type { DeckState } from '../../../shared/api';
  import { formatBytes, formatCount, plural } from '../../../shared/common/format';
  import type { SessionPage, SessionQuery, DiskUsage } from '../../../shared/health/sessions-api';
  import { MAX_RECORDINGS_BYTES } from '../../../shared/session/journal';
  import { formatLimit } from '../../../shared/session/recording-settings';

  type Scope = Pick<SessionQuery, 'server' | 'kind'>;

  let {
    page,
    recordings,
    scope = $bindable(),
  }: { page: SessionPage; recordings: DeckState['recordings']; scope: Scope } = $props();
  const SERVERS_SHOWN = 100;
  const limit = $derived(recordings.limit ?? MAX_RECORDINGS_BYTES);
  const { pinned, imported, unreadable } = $derived(page.kinds);
</script>

{#snippet choice(label: string, own: Scope, { count, bytes }: DiskUsage, hasBar = false)}
  <button
    aria-pressed={own.server === scope.server && own.kind === scope.kind}
    title="{label}: {plural(count, 'session')}"
    onclick={() => (scope = own)}
  >
    <span class="clip">{label}</span>
    <span class="dim">{formatCount(count)}</span>
    <span class="end dim">{formatBytes(bytes)}</span>
    {#if hasBar}<span class="share" style:--share={Math.min(1, bytes / limit)}></span>{/if}
  </button>
{/snippet}

<section class="scroll" aria-label="Disk use">
  <h2 class="headings">{formatBytes(recordings.bytes)} of {formatLimit(limit)} used</h2>
  {@render choice('All', {}, { count: page.total, bytes: recordings.bytes }, true)}
  {#if unreadable.count > 0}{@render choice('Unreadable', { kind: 'unreadable' }, unreadable)}{/if}
  {#if pinned.count + imported.count > 0}<h2 class="headings">Kept outside the limit</h2>{/if}
  {#if pinned.count > 0}{@render choice('Pinned', { kind: 'pinned' }, pinned)}{/if}
  {#if imported.count > 0}{@render choice('Imported', { kind: 'imported' }, imported)}{/if}
  <h2 class="headings">Servers, towards the limit</h2>
  {#each page.servers.slice(0, SERVERS_SHOWN) as server (server.name)}
    {@render choice(server.name, { server: server.name }, server, true)}
  {/each}
  {#if page.servers.length > SERVERS_SHOWN}
    <p class="headings">The filter finds {formatCount(page.servers.length - SERVERS_SHOWN)} smaller ones</p>
  {/if}
</section>

<style>
  section {
    padding: 0 8px 8px;
  }

  .headings {
    padding: 12px 8px 4px;
  }

  button {
    position: relative;
    display: flex;
    gap: 6px;
    width: 100%;
    padding: 5px 8px 7px;
    border: 0;
  }

  button[aria-pressed='false']:not(:hover) {
    background: none;
  }

  .dim {
    font-size: 12px;
    line-height: 19px;
  }

  .share {
    position: absolute;
    inset: auto 8px 3px;
    height: 2px;
    background: linear-gradient(to right, var(--accent) calc(var(--share) * 100%), var(--faint-line) 0);
  }
</style>
