<script lang="ts">
  import { chooseFiles, transfer } from './transfer.svelte';
</script>

<button
  title="Open an export or a log as a session. You can also drop it on the window"
  disabled={transfer.running !== undefined}
  onclick={chooseFiles}
>
  Import…
</button>
