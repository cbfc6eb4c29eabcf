<script lang="ts">
  import { untrack } from 'svelte';
  import type { PickedSession } from '../../../shared/health/sessions-api';
  import Dialog from '../../common/Dialog.svelte';
  import { api } from '../../state/deck.svelte';

  const { session, ondone, onclose }: { session: PickedSession; ondone: () => void; onclose: () => void } =
    $props();
  let label = $state(untrack(() => session.label ?? ''));
  const save = () => api.nameSession(session.id, label).then(ondone);
</script>

<Dialog title="Name this session" confirm="Save" onconfirm={save} {onclose}>
  <input aria-label="Name" placeholder="Before the upgrade" bind:value={label} />
  <p class="dim">A name does not keep a session from being pruned. A pin does.</p>
</Dialog>
