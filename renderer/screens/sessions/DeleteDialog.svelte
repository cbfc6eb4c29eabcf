<script lang="ts">
  import { formatBytes, plural } from '../../../shared/common/format';
  import type { PickedSession } from '../../../shared/health/sessions-api';
  import { removalProblem } from '../../../shared/session/removal';
  import Dialog from '../../common/Dialog.svelte';
  import { api } from '../../state/deck.svelte';

  const {
    sessions,
    ondone,
    onclose,
  }: { sessions: PickedSession[]; ondone: () => void; onclose: () => void } = $props();
  let withPinned = $state(false);
  let isBusy = $state(false);
  let force = $state(false);
  let canForce = $state(false);
  /** Those that the last try could not delete. */
  let left = $state.raw<PickedSession[]>();

  const chosen = $derived(left ?? sessions);
  const finished = $derived(chosen.filter(({ live }) => !live));
  const pinned = $derived(finished.filter((session) => session.pinned).length);
  const toDelete = $derived(finished.filter((session) => withPinned || !session.pinned));

  async function remove() {
    const ids = toDelete.map(({ id }) => id);
    const result = await api.deleteSessions(ids, { force });
    const problem = removalProblem(result);
    if (!problem) return ondone();
    const kept = new Set(result.kept.map(({ id }) => id));
    left = sessions.filter(({ id }) => kept.has(id));
    canForce = problem.code === 'history-not-saved';
    const done = result.deleted.length > 0 ? `Deleted ${plural(result.deleted.length, 'session')}. ` : '';
    throw new Error(done + problem.message);
  }
</script>

<Dialog
  title={toDelete.length > 0 ? `Delete ${plural(toDelete.length, 'session')}?` : 'Delete sessions'}
  confirm={isBusy ? 'Deleting…' : 'Delete'}
  disabled={toDelete.length === 0}
  bind:isBusy
  onconfirm={remove}
  {onclose}
>
  {#if toDelete.length > 0}
    <p>
      This frees {formatBytes(toDelete.reduce((total, { bytes }) => total + bytes, 0))} and cannot be undone.
      {force ? 'Inventories that cannot be saved to the history are lost.' : 'Inventory history stays.'}
    </p>
  {/if}
  {#if finished.length < chosen.length}
    <p>
      {plural(chosen.length - finished.length, 'live session')} will stay. Stop an instance to delete its session.
    </p>
  {/if}
  {#if pinned > 0}
    <label>
      <input type="checkbox" bind:checked={withPinned} /> Include {plural(pinned, 'pinned session')}
    </label>
  {/if}
  {#if canForce}
    <label><input type="checkbox" bind:checked={force} /> Delete even if the history cannot be saved</label>
  {/if}
</Dialog>
