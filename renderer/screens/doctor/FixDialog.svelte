<script lang="ts">
  import type { Remedy } from '../../../shared/configs/remedy';
  import type { ServerRef } from '../../../shared/servers/reference';
  import Dialog from '../../common/Dialog.svelte';
  import EditPreview from '../../common/EditPreview.svelte';
  import { load } from '../../common/load.svelte';
  import Pending from '../../common/Pending.svelte';
  import { api } from '../../state/deck.svelte';

  const { ref, remedies, onclose }: { ref: ServerRef; remedies: Remedy[]; onclose: () => void } = $props();
  let chosen = $state(0);
  let allowSecrets = $state(false);

  const planned = load(() => {
    const [remedy, steps] = [chosen, remedies[chosen]?.steps ?? []];
    return api.planFix(ref, steps).then((plan) => ({ plan, remedy, steps }));
  });
  const { plan, steps = [] } = $derived(
    (planned.value?.remedy === chosen && planned.value) || { plan: undefined, steps: undefined },
  );

  const apply = () =>
    api.applyFix(ref, steps, { stamp: plan?.stamp ?? '', allowSecrets }).catch((thrown) => {
      planned.reload();
      throw thrown;
    });
</script>

<Dialog
  title="Preview the fix"
  confirm="Apply"
  disabled={!plan || (plan.secrets.length > 0 && !allowSecrets)}
  onconfirm={apply}
  {onclose}
>
  <div role="radiogroup" aria-label="Ways to fix it">
    {#each remedies as { label }, index (index)}
      <label class="inline"><input type="radio" value={index} bind:group={chosen} /> {label}</label>
    {/each}
  </div>
  {#if plan}
    <section aria-label={plan.file}>
      <h3 class="prose">{plan.file}</h3>
      <EditPreview before={plan.before} after={plan.after} />
    </section>
    {#if plan.secrets.length > 0}
      <label class="inline warning">
        <input type="checkbox" bind:checked={allowSecrets} />
        Write the value of {plan.secrets.join(', ')} into this file, as plain text
      </label>
    {/if}
    {#if plan.note}<p class="card">{plan.note}</p>{/if}
  {:else}
    <Pending error={planned.error} />
  {/if}
</Dialog>

<style>
  label {
    min-height: 24px;
  }
</style>
