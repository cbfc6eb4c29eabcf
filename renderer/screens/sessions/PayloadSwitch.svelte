<script lang="ts">
  import { load } from '../../common/load.svelte';
  import { saveCheckbox } from '../../common/save-checkbox';
  import { api } from '../../state/deck.svelte';

  const { server }: { server: string } = $props();
  const isOn = load(() => api.recordsPayloads(server));
  const set = (isWanted: boolean) => api.setRecordsPayloads(server, isWanted).then(isOn.reload);
</script>

{#if isOn.value !== undefined}
  <div>
    <h3>Recording</h3>
    <label>
      <input
        type="checkbox"
        role="switch"
        checked={isOn.value}
        onchange={({ currentTarget }) => saveCheckbox(currentTarget, set)}
      />
      Record payloads of {server}
    </label>
    <p class="dim">
      When this is off, arguments, results, error details, log data and stderr after the first call are left
      out. Methods, tool names, timings, sizes, statuses and inventories stay. A change holds from the next
      message on, in live instances too.
    </p>
  </div>
{/if}
