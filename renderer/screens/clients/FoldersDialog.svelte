<script lang="ts">
  import type { Configs } from '../../../shared/configs/configured';
  import Dialog from '../../common/Dialog.svelte';
  import { api } from '../../state/deck.svelte';

  const { configs, onclose }: { configs: Configs; onclose: () => void } = $props();
  let folder = $state('');
  let dialog: Dialog;

  const add = () => api.setFolder(folder, true).then(() => (folder = ''));
  const remove = (path: string) => dialog.act(() => api.setFolder(path, false));
</script>

<Dialog
  bind:this={dialog}
  title="Files and folders"
  confirm="Add folder"
  cancel="Close"
  disabled={folder.trim() === ''}
  staysOpen
  onconfirm={add}
  {onclose}
>
  <label class="stack">
    <span class="dim">A project folder to look in, besides those that clients list or are running in</span>
    <input class="mono" placeholder="~/code/orders" spellcheck="false" bind:value={folder} />
  </label>
  {#each configs.folders as added (added)}
    <p>
      <code>{added}</code>
      <button class="small" type="button" aria-label="Remove {added}" onclick={() => remove(added)}>
        Remove
      </button>
    </p>
  {/each}
  <div>
    <h3>Config files found</h3>
    <pre>{configs.files.join('\n') || 'None'}</pre>
  </div>
</Dialog>
