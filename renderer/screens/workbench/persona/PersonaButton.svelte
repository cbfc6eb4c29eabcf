<script lang="ts">
  import type { InstanceView } from '../../../../shared/health/instance-view';
  import type { Persona } from '../../../../shared/workbench/persona';
  import { api, attempt } from '../../../state/deck.svelte';
  import PersonaDialog from './PersonaDialog.svelte';

  const { view }: { view: InstanceView } = $props();
  let editing = $state.raw<Persona>();

  const open = () => attempt(api.bench({ instance: view.key }).then(({ persona }) => (editing = persona)));
</script>

{#if view.own || view.control === 'launched'}
  <button title="The client name, era, capabilities and roots that the server sees" onclick={open}>
    Connect as
  </button>
  {#if editing}<PersonaDialog
      server={view.name}
      initial={editing}
      onclose={() => (editing = undefined)}
    />{/if}
{/if}
