<script lang="ts" generics="Option extends string">
  let {
    label,
    options,
    value = $bindable(),
  }: { label: string; options: readonly Option[]; value: Option } = $props();
</script>

<span role="group" aria-label={label}>
  {#each options as option (option)}
    <button class="small" type="button" aria-pressed={option === value} onclick={() => (value = option)}>
      {option}
    </button>
  {/each}
</span>

<style>
  span {
    display: inline-flex;
  }

  button:not(:first-child) {
    border-start-start-radius: 0;
    border-end-start-radius: 0;
  }

  button:not(:last-child) {
    border-start-end-radius: 0;
    border-end-end-radius: 0;
  }
</style>
