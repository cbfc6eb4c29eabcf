<script lang="ts">
  import { clientById } from '../../../../shared/clients/identity';
  import { isSameJson } from '../../../../shared/common/json';
  import { MODERN_VERSION } from '../../../../shared/protocol/messages';
  import { PRESETS, type Persona } from '../../../../shared/workbench/persona';
  import Dialog from '../../../common/Dialog.svelte';
  import { nonEmptyLines } from '../../../common/text';
  import TextField from '../../../common/TextField.svelte';
  import { api } from '../../../state/deck.svelte';

  interface Props {
    serverId: string;
    server: string;
    initial: Persona;
    onclose: () => void;
  }

  const { serverId, server, initial, onclose }: Props = $props();
  const id = $props.id();
  const ERAS: Record<Persona['era'], string> = {
    auto: 'The newest that the server speaks',
    modern: `Modern only (${MODERN_VERSION})`,
    legacy: 'Legacy only (initialize)',
  };
  const CAPABILITIES = [
    ['elicitation', 'Elicitation', 'It may ask you to fill in a form or visit an address'],
    ['sampling', 'Sampling', 'It may ask for a model’s answer, which you write'],
    ['roots', 'Roots', 'It may ask for the list below'],
  ] as const;

  // svelte-ignore state_referenced_locally (only how it starts)
  const { rootList, ...handshake } = initial;
  let form = $state({ ...handshake });
  let roots = $state(rootList.join('\n'));

  const preset = $derived(Object.keys(PRESETS).find((client) => isSameJson(PRESETS[client], form)) ?? '');

  function save() {
    return api.setPersona(serverId, {
      ...form,
      name: form.name.trim(),
      rootList: [...new Set(nonEmptyLines(roots))],
    });
  }
</script>

<Dialog
  title="How MCP Deck connects to {server}"
  confirm={isSameJson(form, handshake) ? 'Save' : 'Save and connect again'}
  disabled={form.name.trim() === ''}
  onconfirm={save}
  {onclose}
>
  <p>
    Many servers offer different tools to different clients. This is what {server} is told whenever MCP Deck launches
    it.
  </p>
  <div class="facts">
    <label for="{id}-preset">Preset</label>
    <select
      id="{id}-preset"
      value={preset}
      onchange={({ currentTarget }) => (form = { ...form, ...PRESETS[currentTarget.value] })}
    >
      <option value="" disabled>Custom</option>
      {#each Object.keys(PRESETS) as client (client)}
        <option value={client}>{clientById(client).label}</option>
      {/each}
    </select>
    <TextField label="Client name" required bind:value={form.name} />
    <label for="{id}-era">Era</label>
    <select id="{id}-era" bind:value={form.era}>
      {#each Object.entries(ERAS) as [era, label] (era)}<option value={era}>{label}</option>{/each}
    </select>
    <span id="{id}-capabilities" class="dim">Capabilities</span>
    <div role="group" aria-labelledby="{id}-capabilities">
      {#each CAPABILITIES as [capability, label, meaning] (capability)}
        <label class="inline">
          <input type="checkbox" bind:checked={form[capability]} />
          {label} <span class="dim">{meaning}</span>
        </label>
      {/each}
    </div>
    <TextField
      label="List of roots"
      multiline
      placeholder="Folders or file:// URIs, one a line"
      disabled={!form.roots}
      bind:value={roots}
    />
  </div>
</Dialog>

<style>
  .facts {
    grid-template-columns: 100px minmax(0, 1fr);
  }

  .inline {
    padding: 2px 0;
  }

  .facts :global(textarea) {
    min-height: 50px;
  }
</style>
