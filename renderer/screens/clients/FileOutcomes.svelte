<script lang="ts">
  import type { AttachResult } from '../../../shared/configs/configured';
  import StatusMark from '../../common/StatusMark.svelte';

  const { result, verb }: { result: AttachResult; verb: string } = $props();
</script>

<section class="card stack" aria-label="What was written">
  {#each result.files as { file, names, error } (file)}
    <div class="inline">
      <StatusMark level={error ? 'failing' : 'ok'} />
      <p class="prose"><b>{names.join(', ')}</b>: {error ? error.message : `${verb}ed in ${file}`}.</p>
    </div>
  {/each}
  {#each result.notes as note (note)}<p class="dim">{note}</p>{/each}
</section>

<style>
  section {
    gap: 8px;
  }
</style>
