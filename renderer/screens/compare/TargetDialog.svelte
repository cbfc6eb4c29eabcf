<script lang="ts">
  import type { Snippet } from 'svelte';
  import { mayBeSameServer } from '../../../shared/servers/identity';
  import type { ServerRef } from '../../../shared/servers/reference';
  import { clientById } from '../../../shared/clients/identity';
  import { formatCount } from '../../../shared/common/format';
  import Dialog from '../../common/Dialog.svelte';
  import { load } from '../../common/load.svelte';
  import TextField from '../../common/TextField.svelte';
  import { api, attempt, deck } from '../../state/deck.svelte';

  interface Props {
    title: string;
    confirm: string;
    /** The server to offer first. */
    serverId?: string;
    /** A command to offer instead. */
    tried?: string;
    disabled?: boolean;
    run: (target: ServerRef) => Promise<void>;
    onclose: () => void;
    children?: Snippet;
  }

  const { title, confirm, serverId, tried, disabled, run, onclose, children }: Props = $props();
  const id = $props.id();
  const configs = load(() => api.configs());
  const own = $derived(deck.state?.instances.filter((view) => view.own) ?? []);
  const servers = $derived([
    ...own.map(({ name, serverId }) => ({ serverId, label: name, target: JSON.stringify({ own: name }) })),
    ...(configs.value?.servers ?? [])
      .filter(({ problem, needsTrust }) => !problem && !needsTrust)
      .map(({ id, name, serverId, client, project }) => ({
        serverId,
        label: [name, clientById(client).label, project].filter(Boolean).join(' · '),
        target: JSON.stringify({ configured: id }),
      })),
  ]);

  let picked = $state<string>();
  let command = $derived(tried ?? '');
  let isRunning = $state(false);
  let isCancelled = false;
  const target = $derived(
    picked ??
      servers.find((server) => !tried && mayBeSameServer(server.serverId, serverId ?? ''))?.target ??
      '',
  );
  const progress = $derived(deck.state?.replay);

  async function onconfirm() {
    try {
      await run(target ? (JSON.parse(target) as ServerRef) : { command });
    } catch (failure) {
      if (!isCancelled) throw failure;
    }
  }

  function close() {
    isCancelled = isRunning;
    if (isRunning) void attempt(api.cancelExperiment());
    onclose();
  }
</script>

<Dialog {title} {confirm} {disabled} bind:isBusy={isRunning} {onconfirm} onclose={close}>
  <div class="facts">
    <label for="{id}-server">Server</label>
    <select id="{id}-server" value={target} onchange={(event) => (picked = event.currentTarget.value)}>
      <option value="">A command or URL</option>
      {#each servers as server (server.target)}<option value={server.target}>{server.label}</option>{/each}
    </select>
    {#if !target}
      <TextField
        label="Command line or URL"
        required
        placeholder="npx -y @playwright/mcp@0.0.88"
        bind:value={command}
      />
    {/if}
  </div>
  <p class="dim">A fresh copy is started or a new connection made, and ended afterwards.</p>
  {@render children?.()}
  {#if isRunning}
    <p>
      {#if progress}
        <progress aria-label="Replaying" value={progress.done} max={progress.total}></progress>
        Call {formatCount(progress.done + 1)} of {formatCount(progress.total)}
      {:else}
        <progress aria-label="Starting"></progress> Starting
      {/if}
    </p>
  {/if}
</Dialog>
