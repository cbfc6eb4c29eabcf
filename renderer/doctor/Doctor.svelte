<script lang="ts">
  import { countsOf } from '../../shared/doctor/report';
  import { api, deck } from '../app/deck.svelte';
  import Empty from '../common/Empty.svelte';
  import { load } from '../common/load.svelte';
  import Pending from '../common/Pending.svelte';
  import Findings from './Findings.svelte';

  const REFRESH_MS = 3000;
  let changes = $state(0);
  const round = $derived(`${Math.floor(deck.now / REFRESH_MS)} ${deck.state?.configs?.stamp}`);
  const loaded = load(() => {
    void [changes, round];
    return api.findings();
  });
  const counted = $derived(loaded.value?.filter(({ muted }) => !muted) ?? []);
</script>

<div class="bar">
  <h1>Doctor</h1>
  {#if counted.length > 0}<span class="dim">{countsOf(counted)}</span>{/if}
</div>
{#if loaded.value}
  <Findings findings={loaded.value} namesServer onmute={() => changes++}>
    {#snippet clean()}
      <Empty title="No problem found" command="mcpdeck doctor NAME">
        That is from clients' configs, running servers and their recordings; nothing was started. To try a
        server as its client starts it, choose Doctor on its page or under Clients.
      </Empty>
    {/snippet}
  </Findings>
{:else}
  <Pending error={loaded.error} />
{/if}
