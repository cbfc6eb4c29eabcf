<script lang="ts">
  import type { SessionSummary } from '../../shared/session/report';
  import { EXPORT_FORMATS, type ExportFormat } from '../../shared/transfer/api';
  import { EXPORT_FORMS } from '../../shared/transfer/export-forms';
  import Dialog from '../common/Dialog.svelte';
  import { exportSession, transfer } from './transfer.svelte';

  const { session }: { session: SessionSummary } = $props();

  let isOpen = $state(false);
  let format = $state<ExportFormat>('session');
  const onconfirm = () => void exportSession(session, format);
</script>

<button aria-disabled={transfer.running !== undefined} onclick={() => (isOpen = !transfer.running)}>
  Export…
</button>

{#if isOpen}
  <Dialog title="Export {session.name}" confirm="Export" {onconfirm} onclose={() => (isOpen = false)}>
    {#each EXPORT_FORMATS as choice (choice)}
      <label class="inline">
        <input type="radio" name="format" value={choice} bind:group={format} />
        {EXPORT_FORMS[choice].label} <span class="dim">{EXPORT_FORMS[choice].about}</span>
      </label>
    {/each}
    <p class="dim prose">
      Secrets are masked, those in your configs too. Other private data in calls and results is not.
    </p>
  </Dialog>
{/if}
