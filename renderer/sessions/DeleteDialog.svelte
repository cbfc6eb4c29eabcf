<script lang="ts">
  import { formatBytes, plural } from '../../shared/format';
  import type { PickedSession } from '../../shared/session/api';
  import { api } from '../app/deck.svelte';
  import Dialog from '../common/Dialog.svelte';

  const {
    sessions,
    ondone,
    onclose,
  }: { sessions: PickedSession[]; ondone: () => void; onclose: () => void } = $props();
  let withPinned = $state(false);
  let isBusy = $state(false);

  const finished = $derived(sessions.filter(({ live }) => !live));
  const pinned = $derived(finished.filter((session) => session.pinned).length);
  const doomed = $derived(finished.filter((session) => withPinned || !session.pinned));
  const remove = () => api.deleteSessions(doomed.map(({ id }) => id)).then(ondone);
</script>

<Dialog
  title={doomed.length > 0 ? `Delete ${plural(doomed.length, 'session')}?` : 'Delete sessions'}
  confirm={isBusy ? 'Deleting…' : 'Delete'}
  disabled={doomed.length === 0}
  bind:isBusy
  onconfirm={remove}
  {onclose}
>
  {#if doomed.length > 0}
    <p>
      This frees {formatBytes(doomed.reduce((total, { bytes }) => total + bytes, 0))} and cannot be undone. Inventory
      history stays.
    </p>
  {/if}
  {#if finished.length < sessions.length}
    <p>
      {plural(sessions.length - finished.length, 'live session')} will stay. Stop an instance to delete its session.
    </p>
  {/if}
  {#if pinned > 0}
    <label>
      <input type="checkbox" bind:checked={withPinned} /> Include {plural(pinned, 'pinned session')}
    </label>
  {/if}
</Dialog>
