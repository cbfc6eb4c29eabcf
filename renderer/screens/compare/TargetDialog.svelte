<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Target } from '../../../shared/api';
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
    name?: string;
    /** A command to offer instead. */
    tried?: string;
    disabled?: boolean;
    run: (target: Target) => Promise<void>;
    onclose: () => void;
    children?: Snippet;
  }

  const { title, confirm, name, tried, disabled, run, onclose, children }: Props = $props();
  const id = $props.id();
  const configs = load(() => api.configs());
  const own = $derived(new Set(deck.state?.instances.flatMap((view) => (view.own ? view.name : []))));
  const servers = $derived([
    ...Array.from(own, (own) => ({ name: own, label: own, target: JSON.stringify({ own }) })),
    ...(configs.value?.servers ?? [])
      .filter(({ problem, needsTrust }) => !problem && !needsTrust)
      .map(({ id, name, client }) => ({
        name,
        label: `${name} · ${clientById(client).label}`,
        target: JSON.stringify({ configured: id }),
      })),
  ]);

  let picked = $state<string>();
  let command = $derived(tried ?? '');
  let isRunning = $state(false);
  let isCancelled = false;
  const target = $derived(picked ?? servers.find((server) => !tried && server.name === name)?.target ?? '');
  const progress = $derived(deck.state?.replay);

  async function onconfirm() {
    try {
      await run(target ? (JSON.parse(target) as Target) : { command });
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
