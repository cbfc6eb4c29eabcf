<script lang="ts">
  import { clientById } from '../../shared/clients/identity';
  import type { Direction } from '../../shared/configs/configured';
  import { plural } from '../../shared/format';
  import { api } from '../app/deck.svelte';
  import CommandLine from '../common/CommandLine.svelte';
  import Dialog from '../common/Dialog.svelte';
  import EditPreview from '../common/EditPreview.svelte';
  import { load } from '../common/load.svelte';
  import Pending from '../common/Pending.svelte';

  const { direction, ids, onclose }: { direction: Direction; ids: string[]; onclose: () => void } = $props();
  let attempts = $state(0);
  let reloads = $state(false);

  const plan = load(() => {
    void attempts;
    return api.planAttach(direction, ids);
  });
  const names = $derived(plan.value?.files.flatMap(({ changes }) => changes.map(({ name }) => name)) ?? []);
  const count = $derived(names.length);
  const hasSnippet = $derived(plan.value?.skipped.some(({ snippet }) => snippet));
  const verb = $derived(direction === 'attach' ? 'Attach' : 'Detach');

  async function apply() {
    try {
      await api.applyAttach(direction, ids, plan.value?.stamp ?? '');
    } catch (thrown) {
      // The edit is worked out again, from the files as they now are.
      attempts++;
      throw thrown;
    }
    for (const name of reloads ? new Set(names) : [])
      await api.setReloadSettings(name, { ...(await api.reloadSettings(name)), on: true });
  }
</script>

<Dialog
  title="{verb} {plan.value ? plural(count, 'server') : ''}"
  confirm={count === 0 && hasSnippet && direction === 'attach' ? 'Install the launcher' : verb}
  disabled={!plan.value || (count === 0 && direction === 'attach' && !hasSnippet)}
  onconfirm={apply}
  {onclose}
>
  {#if !plan.value}
    <Pending error={plan.error} />
  {:else}
    {#if count > 0}<p class="dim">Only these lines change, and each file is backed up first.</p>{/if}
    {#if count > 0 && direction === 'attach'}
      <label class="inline">
        <input type="checkbox" bind:checked={reloads} />
        Restart on rebuild <span class="dim">The client stays connected</span>
      </label>
    {/if}
    {#each plan.value.notes as note (note)}<p class="card">{note}</p>{/each}
    {#each plan.value.files as { file, changes } (file)}
      <section aria-label={file}>
        <h3 class="prose">{file}</h3>
        {#each changes as { name, before, after }, index (index)}
          <b>{name}</b>
          <EditPreview {before} {after} />
        {/each}
      </section>
    {/each}
    {#each plan.value.skipped as { name, client, file, reason, snippet }, index (index)}
      <div>
        <p class="dim">Skipped <b>{name}</b> ({clientById(client).label}): {reason}.</p>
        {#if snippet}<p class="dim prose">To do it by hand, put this in its entry in {file}:</p>
          <CommandLine text={snippet} />{/if}
      </div>
    {/each}
  {/if}
</Dialog>
