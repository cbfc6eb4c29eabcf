<script lang="ts">
  import { plural } from '../../shared/common/format';

  const { left, noun, onclick }: { left: number; noun: string; onclick: () => unknown } = $props();
</script>

{#if left > 0}
  <button class="small" type="button" {onclick}>Show more ({plural(left, noun)} left)</button>
{/if}

<style>
  button {
    justify-self: start;
  }
</style>
