<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';

  interface Props extends Pick<HTMLInputAttributes, 'placeholder' | 'required' | 'disabled' | 'class'> {
    label: string;
    value: string;
    multiline?: boolean;
  }

  let { label, value = $bindable(), multiline = false, ...attributes }: Props = $props();
  const id = $props.id();
</script>

<!-- One row of a `.facts` grid. -->
<label for={id}>{label}</label>
{#if multiline}
  <textarea {id} class="mono" spellcheck="false" {...attributes} bind:value></textarea>
{:else}
  <input {id} class="mono" spellcheck="false" {...attributes} bind:value />
{/if}
