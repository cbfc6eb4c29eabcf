<script lang="ts" module>
  import { GROUPS, type Choice } from './choices';

  const MAX_SNAPSHOT_BYTES = 64 * 2 ** 20;
  /** The files that were opened in this window. */
  export const snapshots = $state<Choice[]>([]);
</script>

<script lang="ts">
  import type { ServerRef } from '../../../shared/servers/reference';
  import { api, attempt } from '../../state/deck.svelte';
  import TargetDialog from './TargetDialog.svelte';
  import { rememberCommand } from './choices';

  interface Props {
    label: string;
    choices: Choice[];
    chosen?: Choice;
    /** The other side, if there is one. */
    other: string;
    onchoose: (value: string, other: string) => void;
  }

  const { label, choices, chosen, other, onchoose }: Props = $props();
  let isChoosingTarget = $state(false);
  let files: HTMLInputElement;

  function onchange({ currentTarget: select }: { currentTarget: HTMLSelectElement }) {
    const { value } = select;
    // The last two entries are actions, which may be cancelled.
    select.value = chosen?.value ?? '';
    if (value === '+server') isChoosingTarget = true;
    else if (value === '+file') files.click();
    else onchoose(value, other);
  }

  async function record(target: ServerRef) {
    // Read first, since the new session could become the other side's default.
    const against = other;
    onchoose(rememberCommand(await api.recordInventory(target, against), target), against);
  }

  async function open(file: File) {
    if (file.size > MAX_SNAPSHOT_BYTES)
      throw new Error(`${file.name} is over 64 MiB, the limit for a snapshot`);
    const value = await api.openSnapshot(file.name, await file.text());
    if (!snapshots.some((snapshot) => snapshot.value === value))
      snapshots.push({ value, group: 'Snapshots', name: file.name, label: file.name, time: Date.now() });
    onchoose(value, other);
  }
</script>

<select aria-label={label} value={chosen?.value ?? ''} {onchange}>
  {#if !chosen}<option value="" disabled>Choose a side</option>{/if}
  {#each GROUPS.filter((group) => choices.some((choice) => choice.group === group)) as group (group)}
    <optgroup label={group}>
      {#each choices.filter((choice) => choice.group === group) as choice (choice.value)}<option
          value={choice.value}
        >
          {choice.label}
        </option>{/each}
    </optgroup>
  {/each}
  <option value="+server">A server or command…</option>
  <option value="+file">A snapshot file…</option>
</select>
<input
  bind:this={files}
  hidden
  type="file"
  accept=".json"
  aria-label="Snapshot file for {label}"
  onchange={async () => {
    if (files.files?.[0]) await attempt(open(files.files[0]));
    files.value = '';
  }}
/>
{#if isChoosingTarget}
  <TargetDialog
    title="Compare with a server or command"
    confirm="Start and list"
    run={record}
    onclose={() => (isChoosingTarget = false)}
  />
{/if}

<style>
  select {
    flex: 0 1 400px;
    min-width: 0;
    text-overflow: ellipsis;
  }
</style>
