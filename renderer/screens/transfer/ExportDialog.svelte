<script lang="ts">
  import { messageOf } from '../../../shared/common/errors';
  import { withValuesMasked, type MaskingReview as Review } from '../../../shared/masking/review';
  import { EXPORT_FORMATS, type ExportFormat } from '../../../shared/transfer/api';
  import { EXPORT_FORMS } from '../../../shared/transfer/export-forms';
  import Dialog from '../../common/Dialog.svelte';
  import MaskingReview from '../../common/MaskingReview.svelte';
  import { saveFile } from '../../common/save-file';
  import { api } from '../../state/deck.svelte';

  const { id, name, onclose }: { id: string; name: string; onclose: () => void } = $props();

  let format = $state<ExportFormat>('session');
  let progress = $state(0);
  let problem = $state<string>();
  let picked = $state<string[]>([]);
  /** What is saved is what was reviewed, however a live session goes on. */
  let prepared = $state.raw<{ pieces: Blob[]; review: Review }>();

  async function prepare(job: string, signal: AbortSignal): Promise<void> {
    // As blobs, which the browser keeps outside the page's memory.
    const pieces: Blob[] = [];
    while (!prepared) {
      const piece = await api.advanceExport(job);
      if (signal.aborted) return api.cancelTransfer(job);
      pieces.push(new Blob([piece.text]));
      progress = piece.progress;
      const { review } = piece;
      if (!review) continue;
      prepared = { pieces, review };
      picked = picked.filter((one) => review.randomValues.some(({ value }) => value === one));
    }
  }

  // Through a derived value, so that updates of a live session do not restart the export.
  const session = $derived(id);
  $effect(() => {
    const abort = new AbortController();
    prepared = problem = undefined;
    progress = 0;
    api
      .beginExport(session, format)
      .then((job) => (abort.signal.aborted ? api.cancelTransfer(job) : prepare(job, abort.signal)))
      .catch((error: unknown) => abort.signal.aborted || (problem = messageOf(error)));
    return () => abort.abort();
  });

  async function onconfirm(): Promise<void> {
    const pieces: Blob[] = [];
    for (const piece of prepared?.pieces ?? [])
      pieces.push(picked.length > 0 ? new Blob([withValuesMasked(await piece.text(), picked)]) : piece);
    const stem = name.replace(/[^\p{L}\p{N}_-]+/gu, '-');
    saveFile(`${stem}-${id}.${EXPORT_FORMS[format].extension}`, new Blob(pieces));
  }
</script>

<Dialog title="Export {name}" confirm="Export" disabled={!prepared} {problem} {onconfirm} {onclose}>
  <div class="stack">
    {#each EXPORT_FORMATS as choice (choice)}
      <label class="inline">
        <input type="radio" name="format" value={choice} bind:group={format} />
        {EXPORT_FORMS[choice].label} <span class="dim">{EXPORT_FORMS[choice].about}</span>
      </label>
    {/each}
  </div>
  {#if prepared}
    <MaskingReview review={prepared.review} bind:picked />
  {:else if !problem}
    <label class="inline">Looking for secrets <progress value={progress}></progress></label>
  {/if}
</Dialog>
