<script lang="ts">
  import { importFiles, transfer } from './transfer.svelte';

  let picker: HTMLInputElement;

  function onchange() {
    const files = [...(picker.files ?? [])];
    picker.value = '';
    if (files.length > 0) void importFiles(files);
  }
</script>

<button
  title="Open an export or a log as a session. You can also drop it on the window"
  disabled={transfer.running !== undefined}
  onclick={() => picker.click()}
>
  Import…
</button>
<input type="file" multiple hidden aria-label="Files to import" bind:this={picker} {onchange} />
