<script lang="ts">
  import { asArray, isSameJson } from '../../../../shared/common/json';
  import type { Variant } from '../../../../shared/workbench/form-fields';

  interface Props {
    variant: Extract<Variant, { choices: unknown }>;
    control: { 'aria-label': string };
    value: unknown;
    fallback: unknown;
    canUnset: boolean;
    onchange: (value: unknown) => void;
  }

  const { variant, control, value, fallback, canUnset, onchange }: Props = $props();
  const { choices } = $derived(variant);
  const indexOf = (held: unknown) => choices.findIndex((choice) => isSameJson(choice.value, held));
  const defaults = $derived(
    [fallback]
      .flat()
      .flatMap((held) => choices[indexOf(held)]?.label ?? [])
      .join(', '),
  );

  function tick(choice: unknown, isOn: boolean) {
    const others = asArray(value).filter((item) => !isSameJson(item, choice));
    onchange(isOn ? [...others, choice] : others.length > 0 ? others : undefined);
  }
</script>

{#if variant.kind === 'choice'}
  <select
    {...control}
    class={['mono', { dim: value === undefined }]}
    bind:value={() => indexOf(value), (at) => onchange(choices[at]?.value)}
  >
    {#if canUnset}<option value={-1}>{defaults ? `Default: ${defaults}` : 'Not set'}</option>{/if}
    {#each choices as { label }, at (at)}<option value={at}>{label}</option>{/each}
  </select>
{:else}
  <div class="wrap" role="group" aria-label={control['aria-label']}>
    {#each choices as choice, at (at)}
      <label class="mono inline">
        <input
          type="checkbox"
          bind:checked={
            () => asArray(value).some((item) => isSameJson(item, choice.value)),
            (isOn) => tick(choice.value, isOn)
          }
        />
        {choice.label}
      </label>
    {/each}
    {#if value === undefined && defaults}<span class="dim mono">Default: {defaults}</span>{/if}
  </div>
{/if}

<style>
  div {
    column-gap: 14px;
  }

  select {
    padding-left: 6px;
  }
</style>
