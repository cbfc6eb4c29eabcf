<script lang="ts">
  import type { SessionSummary } from '../../../shared/health/session-summary';
  import Empty from '../../common/Empty.svelte';
  import JsonText from '../../common/JsonText.svelte';
  import { load } from '../../common/load.svelte';
  import Pending from '../../common/Pending.svelte';
  import { api, deck } from '../../state/deck.svelte';
  import { href } from '../../state/route.svelte';
  import { connect, loadWorkbench } from '../workbench/request.svelte';
  import ItemBrowser from './ItemBrowser.svelte';
  import type { INVENTORY_TABS } from './tabs';

  interface Props {
    ref: { instance: string };
    /** An observed server has none, nor has one that never ran. */
    session?: SessionSummary;
    tab: (typeof INVENTORY_TABS)[number];
    /** The item that the route names. */
    named: string;
    isStarting: boolean;
  }

  const { ref, session, tab, named, isStarting }: Props = $props();
  const { kinds } = $derived(tab);
  let isOpening = $state(false);

  function loadInventory(of: () => SessionSummary | undefined) {
    const id = $derived(of()?.id);
    const stamp = $derived(of()?.inventoryStamp);
    return load(() => {
      void stamp;
      return id === undefined ? undefined : api.inventory(id);
    });
  }

  const loadedWorkbench = loadWorkbench(() => ref);
  const workbench = $derived(loadedWorkbench.value);
  const own = loadInventory(() => session);
  const isLacking = $derived(
    (!session || own.settled) &&
      (!own.value ||
        kinds.some((kind) => ['unseen', 'partial'].includes(own.value?.lists[kind].coverage ?? ''))),
  );
  const copy = loadInventory(() =>
    isLacking && workbench?.isCopy
      ? deck.state?.instances.find(({ key }) => key === workbench.instance?.key)?.session
      : undefined,
  );
  const inventory = $derived(copy.value ?? own.value);
  const canList = $derived(
    isLacking && !copy.value && workbench && !workbench.problem && !workbench.connection,
  );

  function showProgress(opening: Promise<unknown>) {
    isOpening = true;
    return opening.finally(() => (isOpening = false));
  }
</script>

{#snippet actions()}
  {#if workbench && canList}
    <button disabled={isOpening} onclick={() => connect(ref, workbench, showProgress)}>
      {isOpening ? 'Starting…' : workbench.isCopy ? 'List from a launched copy' : 'Start and list'}
    </button>
  {/if}
{/snippet}

{#snippet notice()}
  {#if workbench?.problem}
    <p class="card notice warning prose" role="note">{workbench.problem}</p>
  {:else if workbench?.isCopy}
    <p class="card notice" role="note">
      <span class="dim">
        Requests go to a launched copy of {workbench.server}, never over another client’s connection.
        {workbench.connection ? '' : 'The first one starts it.'}
        {copy.value ? 'This list is the copy’s.' : ''}
      </span>
      {#if workbench.instance}
        <a class="button small end" href={href('instance', workbench.instance.key, 'traffic')}>
          The copy’s traffic
        </a>
      {/if}
    </p>
  {:else if workbench && !workbench.instance}
    <p class="card notice dim" role="note">{workbench.server} is not running. The first request starts it.</p>
  {/if}
{/snippet}

{#if own.error || (session ? !own.settled : !loadedWorkbench.settled)}
  <Pending error={own.error} />
{:else if !inventory && isStarting && !workbench?.isCopy}
  <Empty title="Waiting for the handshake"><progress aria-label="Starting"></progress></Empty>
{:else if !inventory}
  <Empty title="No inventory" {actions}>
    {session
      ? 'The server has not answered a handshake. Health says why.'
      : 'Nothing of it has been recorded.'}
    {workbench?.problem ?? loadedWorkbench.error}
  </Empty>
{:else if kinds.length > 0}
  <ItemBrowser
    {ref}
    {workbench}
    {inventory}
    {tab}
    {named}
    client={copy.value || !session ? 'MCP Deck' : session.client.label}
    {actions}
    {notice}
  />
{:else}
  {const { capabilities, instructions } = $derived(inventory)}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <section class="scroll pane" tabindex="0" aria-label="Capabilities and instructions">
    {#if copy.value}<p class="dim">These are a launched copy’s.</p>{/if}
    <div>
      <h3>Capabilities</h3>
      <JsonText json={JSON.stringify(capabilities ?? {})} />
    </div>
    <div>
      <h3>Instructions</h3>
      <p class={['prose', { dim: !instructions }]}>{instructions || 'The server gives none.'}</p>
    </div>
  </section>
{/if}

<style>
  .notice {
    padding-block: 5px;
  }
</style>
