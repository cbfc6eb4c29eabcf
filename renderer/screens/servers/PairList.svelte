<script lang="ts">
  import type { Pair } from './draft';

  interface Props {
    pairs: Pair[];
    noun: string;
    placeholder: string;
    isSecret: (name: string) => boolean;
  }

  let { pairs = $bindable(), noun, placeholder, isSecret }: Props = $props();
  let focused = $state<number>();
</script>

<div class="pairs">
  {#each pairs as pair, index (pair)}
    <input
      class="mono"
      aria-label="Name of {noun} {index + 1}"
      {placeholder}
      spellcheck="false"
      bind:value={pair.name}
    />
    <textarea
      class={['mono', { secret: isSecret(pair.name) && focused !== index }]}
      aria-label="Value of {noun} {index + 1}"
      spellcheck="false"
      onfocus={() => (focused = index)}
      onblur={() => (focused = undefined)}
      bind:value={pair.value}></textarea>
    <button type="button" aria-label="Remove {noun} {index + 1}" onclick={() => pairs.splice(index, 1)}>
      ×
    </button>
  {/each}
  <button class="add" type="button" onclick={() => pairs.push({ name: '', value: '' })}>Add {noun}</button>
</div>

<style>
  .pairs {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto;
    gap: 6px;
    align-items: start;
  }

  textarea {
    max-height: 120px;
  }

  .add {
    justify-self: start;
  }
</style>
