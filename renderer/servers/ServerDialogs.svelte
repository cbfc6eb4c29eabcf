<script lang="ts">
  import type { InstanceView } from '../../shared/health/instance-view';
  import { freeName } from '../../shared/servers/name';
  import { api, attempt } from '../app/deck.svelte';
  import { go } from '../app/route.svelte';
  import Dialog from '../common/Dialog.svelte';
  import StopDialog from '../instance/StopDialog.svelte';
  import VariablesDialog from '../workbench/logs/VariablesDialog.svelte';
  import { dialogs } from './dialogs.svelte';
  import ReloadDialog from './ReloadDialog.svelte';
  import ServerForm from './ServerForm.svelte';

  const { instances }: { instances: InstanceView[] } = $props();
  const own = $derived(instances.filter((view) => view.own));
  const taken = $derived(own.map(({ name }) => name));
  const onclose = () => (dialogs.open = undefined);

  function remove(name: string) {
    go('overview');
    void attempt(api.removeServer(name));
  }
</script>

{#if dialogs.open}
  {const open = $derived(dialogs.open)}
  {#if open.kind === 'add'}
    <ServerForm title="Add a server" {taken} {onclose} />
  {:else if open.kind === 'stop'}
    <StopDialog views={open.views} {onclose} />
  {:else if open.kind === 'reload'}
    <ReloadDialog name={open.name} isFixed={open.isFixed} {onclose} />
  {:else if open.kind === 'variables'}
    <VariablesDialog key={open.key} name={open.name} {onclose} />
  {:else if open.kind === 'remove'}
    <Dialog title="Remove {open.name}?" confirm="Remove" onconfirm={() => remove(open.name)} {onclose}>
      <p>It is stopped and its definition is deleted. Its recordings stay.</p>
    </Dialog>
  {:else if open.kind === 'edit' || open.kind === 'duplicate'}
    {#await api.definition(open.name) then server}
      {#if open.kind === 'edit'}
        {const isLive = $derived(own.some(({ name, live }) => live && name === server.name))}
        <ServerForm
          title="Edit {server.name}"
          initial={server}
          editing={{ name: server.name, isLive }}
          {taken}
          {onclose}
        />
      {:else}
        <ServerForm
          title="Duplicate {server.name}"
          initial={{ ...server, name: freeName(server.name, taken) }}
          {taken}
          {onclose}
        />
      {/if}
    {:catch error}
      <Dialog title="Cannot open {open.name}" confirm="Close" onconfirm={onclose} {onclose}>
        <p>{error.message}</p>
      </Dialog>
    {/await}
  {/if}
{/if}
