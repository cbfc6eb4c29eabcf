<script lang="ts">
  import type { InstanceView } from '../../../shared/health/instance-view';
  import { truncate } from '../../../shared/common/format';
  import { editVariables } from './actions';

  const { view }: { view: InstanceView } = $props();
</script>

{#if view.extraVariables}
  {const { names, isOnce } = $derived(view.extraVariables)}
  {const label = $derived(
    `Extra variables: ${names.join(', ')}, ${isOnce ? 'until the next restart' : 'until switched off'}`,
  )}
  <button class="tag warning" title={label} aria-label={label} onclick={() => editVariables(view)}>
    + {truncate(names[0] ?? '', 16)}{names.length > 1 ? ` and ${names.length - 1} more` : ''}
  </button>
{/if}

<style>
  button {
    border-color: transparent;
  }
</style>
