<script lang="ts">
  import type { InstanceView } from '../../../shared/health/instance-view';
  import Notice from '../../common/Notice.svelte';
  import Sentence from '../../common/Sentence.svelte';
  import { dialogs } from '../../state/dialogs.svelte';
  import { href } from '../../state/route.svelte';
  import { editReload } from '../instance/actions';
  import InstanceButtons from '../instance/InstanceButtons.svelte';

  const { view }: { view: InstanceView } = $props();
  const { health } = $derived(view);
</script>

<Notice label="Trouble with {view.name}, {view.client.label}" level={health.level}>
  <p title="{health.reason}. {health.advice ?? ''}">
    <b>{view.name}</b>: {health.reason}. <span class="dim"><Sentence text={health.advice ?? ''} /></span>
  </p>
  <a class="button end" href={href('instance', view.key, 'doctor')}>Evidence</a>
  {#if health.remedies}
    {const { remedies = [] } = $derived(health)}
    <button onclick={() => (dialogs.open = { kind: 'fix', ref: { instance: view.key }, remedies })}>
      Preview fix
    </button>
  {/if}
  {#if view.own}<button onclick={() => (dialogs.open = { kind: 'edit', name: view.name })}>Edit</button>{/if}
  {#if health.rule === 'stale' && view.canRestart}<button onclick={() => editReload(view)}>
      Always restart on rebuild
    </button>{/if}
  <InstanceButtons
    {view}
    only={['Restart', 'Dismiss', ...(view.observed ? [health.rule === 'stale' ? 'Attach' : 'Stop'] : [])]}
  />
</Notice>

<style>
  p {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
</style>
