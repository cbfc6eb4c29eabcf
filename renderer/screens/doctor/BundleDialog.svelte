<script lang="ts">
  import { untrack } from 'svelte';
  import { withValuesMasked } from '../../../shared/masking/review';
  import type { ServerRef } from '../../../shared/servers/reference';
  import Dialog from '../../common/Dialog.svelte';
  import { load } from '../../common/load.svelte';
  import MaskingReview from '../../common/MaskingReview.svelte';
  import { saveFile } from '../../common/save-file';
  import { api } from '../../state/deck.svelte';

  const { ref, server, onclose }: { ref: ServerRef; server: string; onclose: () => void } = $props();

  let picked = $state<string[]>([]);
  // Once, so that what is saved is what was reviewed.
  const bundle = load(() => untrack(() => api.failureBundle(ref)));
  const onconfirm = () =>
    saveFile(`${server}-failure.json`, withValuesMasked(bundle.value?.text ?? '', picked));
</script>

<Dialog
  title="Failure bundle for {server}"
  confirm="Save"
  disabled={!bundle.value}
  problem={bundle.error}
  {onconfirm}
  {onclose}
>
  <p class="prose">One file with the findings, versions, stderr, and the start and end of the traffic.</p>
  {#if bundle.value}
    <MaskingReview review={bundle.value.review} bind:picked />
  {:else if !bundle.error}
    <label class="inline">Looking for secrets <progress></progress></label>
  {/if}
</Dialog>
