<script lang="ts">
  import Dialog from '../common/Dialog.svelte';
  import FixDialog from '../doctor/FixDialog.svelte';
  import { dialogs } from '../servers/dialogs.svelte';
  import AttachDialog from './AttachDialog.svelte';
  import Definition from './Definition.svelte';

  const onclose = () => (dialogs.open = undefined);
</script>

{#if dialogs.open?.kind === 'attach'}
  <AttachDialog
    direction={dialogs.open.direction}
    ids={dialogs.open.ids}
    isAll={dialogs.open.isAll}
    {onclose}
  />
{:else if dialogs.open?.kind === 'fix'}
  <FixDialog ref={dialogs.open.ref} remedies={dialogs.open.remedies} {onclose} />
{:else if dialogs.open?.kind === 'trust'}
  {const { server, run } = $derived(dialogs.open)}
  <Dialog title="Run {server.name}?" confirm="Trust and launch" onconfirm={() => void run()} {onclose}>
    <p>
      This entry came with a project, so someone else may have written it. {server.command === undefined
        ? 'Its URL would be sent the variables named below.'
        : 'It would run as you.'} You will be asked again if it changes.
    </p>
    <Definition {server} />
  </Dialog>
{/if}
