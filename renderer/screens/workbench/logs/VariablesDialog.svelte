<script lang="ts">
  import type { InstanceView } from '../../../../shared/health/instance-view';
  import { messageOf } from '../../../../shared/common/errors';
  import { isSecretVariable } from '../../../../shared/masking/names';
  import { formatVariableLines, parseVariableLines } from '../../../../shared/workbench/variable-lines';
  import Dialog from '../../../common/Dialog.svelte';
  import { api, deck } from '../../../state/deck.svelte';

  const { server, onclose }: { server: InstanceView; onclose: () => void } = $props();
  const { key, name, serverId } = $derived(server);
  const COMMON = {
    'DEBUG=*': 'Node code that uses the debug package',
    'NODE_DEBUG=net': "Node's own sockets",
    'FASTMCP_LOG_LEVEL=DEBUG': 'FastMCP',
    'RUST_LOG=debug': 'Rust code that uses env_logger or tracing',
  };
  const view = $derived(deck.state?.instances.find((instance) => instance.key === key));

  let text = $state('');
  let lasts = $state<'once' | 'until off'>('once');
  let hidesSecret = $state(false);
  let isBusy = $state(false);
  let error = $state<string>();
  let dialog: Dialog;

  $effect(() => {
    api.extraVariables(serverId).then(
      (kept) => {
        if (text !== '' || Object.keys(kept).length === 0) return;
        [text, lasts] = [formatVariableLines(kept), 'until off'];
        hidesSecret = Object.keys(kept).some(isSecretVariable);
      },
      (thrown) => (error = messageOf(thrown)),
    );
  });

  function restart(lines: string, until: typeof lasts) {
    if (!view?.live || !view.id) throw new Error(`${name} is no longer running`);
    return api.setExtraVariables(view.id, parseVariableLines(lines), until);
  }
</script>

<Dialog
  bind:this={dialog}
  title="Extra variables for {name}"
  confirm={isBusy ? 'Restarting…' : 'Restart with these'}
  cancel={isBusy || error ? 'Close' : 'Cancel'}
  disabled={text.trim() === ''}
  bind:error
  bind:isBusy
  onconfirm={() => restart(text, lasts)}
  {onclose}
>
  <p>
    The server is restarted with these on top of its environment, and what it holds in memory is lost.
    {#if view?.control === 'attached'}{view.client.label} stays connected, and its config is not edited.{/if}
  </p>
  <textarea
    class={['mono', { secret: hidesSecret }]}
    aria-label="Variables"
    spellcheck="false"
    placeholder="NAME=value, one a line"
    bind:value={text}></textarea>
  <div class="wrap">
    {#each Object.entries(COMMON) as [line, reader] (line)}
      <button
        class="small mono"
        type="button"
        title="For {reader}"
        disabled={text.split('\n').includes(line)}
        onclick={() => (text = `${text.trimEnd()}\n${line}`.trimStart())}
      >
        {line}
      </button>
    {/each}
    {#if hidesSecret}
      <button class="small end" type="button" onclick={() => (hidesSecret = false)}>Show values</button>
    {/if}
  </div>
  <p class="dim">A variable helps only if the server or one of its libraries reads it.</p>
  <div class="inline" role="radiogroup" aria-label="How long">
    <label class="inline"><input type="radio" value="once" bind:group={lasts} /> For one restart</label>
    <label class="inline">
      <input type="radio" value="until off" bind:group={lasts} /> Until switched off
    </label>
  </div>
  {#if view?.extraVariables}
    <div class="card wrap">
      <p class="prose">Running with <code>{view.extraVariables.names.join(', ')}</code></p>
      <button
        class="end"
        type="button"
        aria-disabled={isBusy}
        onclick={() => dialog.act(() => restart('', 'until off'))}
      >
        Switch off and restart
      </button>
    </div>
  {/if}
</Dialog>

<style>
  textarea {
    min-height: 70px;
  }

  [role='radiogroup'] {
    gap: 18px;
  }
</style>
