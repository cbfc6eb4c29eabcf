<script lang="ts">
  import { plural } from '../../../../shared/common/format';
  import { href } from '../../../state/route.svelte';
  import { rerunsOf } from './reruns.svelte';

  const { key }: { key: string } = $props();
  const names = $derived(rerunsOf(key).map(({ name }) => name));
</script>

{#if names[0] !== undefined}
  <a
    class="tag accent"
    href={href('instance', key, 'tools', names[0])}
    title="Called again after each reload: {names.join(', ')}"
  >
    Reruns {plural(names.length, 'call')}
  </a>
{/if}
