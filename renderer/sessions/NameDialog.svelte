<script lang="ts">
  import { untrack } from 'svelte';
  import { messageOf } from '../../shared/errors';
  import type { PickedSession } from '../../shared/session/api';
  import { api } from '../app/deck.svelte';
  import Dialog from '../common/Dialog.svelte';

  const { session, ondone, onclose }: { session: PickedSession; ondone: () => void; onclose: () => void } =
    $props();
  let label = $state(untrack(() => session.label ?? ''));
  let error = $state<string>();

  const save = () =>
    api.nameSession(session.id, label).then(
      () => (onclose(), ondone()),
      (failure) => (error = messageOf(failure)),
    );
</script>

<Dialog title="Name this session" confirm="Save" {error} onconfirm={save} {onclose}>
  <input aria-label="Name" placeholder="Before the upgrade" bind:value={label} />
  <p class="dim">A name does not keep a session from being pruned. A pin does.</p>
</Dialog>
