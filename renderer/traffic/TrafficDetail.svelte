<script lang="ts">
  import { formatDuration } from '../../shared/format';
  import { exchangeLines } from '../../shared/session/http';
  import type { RowStatus } from '../../shared/traffic/traits';
  import { escapeControls } from '../../shared/terminal-text';
  import { api } from '../app/deck.svelte';
  import CopyButton from '../common/CopyButton.svelte';
  import JsonText from '../common/JsonText.svelte';
  import { load } from '../common/load.svelte';
  import Pending from '../common/Pending.svelte';
  import { compareHref } from '../compare/choices';
  import ResendButton from '../workbench/ResendButton.svelte';

  interface Props {
    id: string;
    index: number;
    /** When it changes, the answer has come. */
    status?: RowStatus;
    onclose: () => void;
  }

  const { id, index, status, onclose }: Props = $props();
  const lastStatus = $derived(status);
  const detail = load(() => {
    void lastStatus;
    return api.trafficDetail(id, index);
  });
</script>

<section class="column" aria-label="Message">
  {#if detail.value}
    {const { row, parts } = $derived(detail.value)}
    {const exchange = $derived(detail.value.http)}
    <div class="bar">
      <h2 class="mono clip"><b>{row.label}</b></h2>
      {#if row.status}<span class={['tag', row.trouble ? 'failing' : 'dim']}>{row.status}</span>{/if}
      {#if row.took !== undefined}<span class="dim">{formatDuration(row.took)}</span>{/if}
      {#if row.changedRun}<a class="accent" href={compareHref(id, row.changedRun)}>Compare</a>{/if}
      <ResendButton session={id} message={parts[0]?.text} />
      <button class="end small" onclick={onclose}>Close</button>
    </div>
    <div class="scroll pane">
      {#each row.from === 'deck' && exchange ? [] : parts as { title, text, isJson, notes }, at (`${row.index} ${at}`)}
        <div>
          <header>
            <h3>{title}</h3>
            <CopyButton {text} />
          </header>
          {#if notes.length > 0}<p class="warning">{notes.join(' ')}</p>{/if}
          {#if isJson}<JsonText json={text} />{:else}<pre>{escapeControls(text)}</pre>{/if}
        </div>
      {/each}
      {#if exchange}
        {const text = $derived(exchangeLines(exchange).map(escapeControls).join('\n'))}
        <div>
          <header>
            <h3>HTTP</h3>
            <CopyButton {text} />
          </header>
          <pre>{text}</pre>
        </div>
      {/if}
    </div>
  {:else}
    <Pending error={detail.error} />
  {/if}
</section>

<style>
  .bar {
    border-bottom: 1px solid var(--line);
    white-space: nowrap;
  }

  header {
    display: flex;
    align-items: start;
    justify-content: space-between;
  }
</style>
