<script lang="ts">
  import { formatCount } from '../../shared/common/format';
  import { MASK } from '../../shared/masking/names';
  import { describeReview, type MaskingReview } from '../../shared/masking/review';

  /** `picked` are the remaining values that the user wants masked too. */
  let { review, picked = $bindable() }: { review: MaskingReview; picked: string[] } = $props();

  const { maskedPlaces, randomValues, randomLooking, masked } = $derived(review);
  const isAllPicked = $derived(picked.length === randomValues.length);
  const unlisted = $derived(masked - maskedPlaces.reduce((sum, { count }) => sum + count, 0));
  const added = $derived(
    randomValues.reduce((sum, { value, count }) => sum + (picked.includes(value) ? count : 0), 0),
  );
</script>

<p role="status">
  {describeReview({ ...review, masked: masked + added, randomLooking: randomLooking - picked.length })}
</p>

{#if randomValues.length > 0}
  <section class="stack" aria-label="Random-looking values">
    <div class="spread">
      <h3>Random-looking. Tick any that is a secret</h3>
      <button
        type="button"
        class="small"
        onclick={() => (picked = isAllPicked ? [] : randomValues.map(({ value }) => value))}
      >
        {isAllPicked ? 'Untick all' : 'Tick all'}
      </button>
    </div>
    <ul>
      {#each randomValues as { value, context, count } (value)}
        <li class="inline">
          <label class="inline grow">
            <input type="checkbox" {value} bind:group={picked} aria-label="Mask {value}" />
            <code class="clip grow" title={value}>
              <span class="dim">{context}</span>{picked.includes(value) ? MASK : value}
            </code>
            <span class="dim num">{formatCount(count)}×</span>
          </label>
        </li>
      {/each}
    </ul>
    {#if randomLooking > randomValues.length}
      <p class="dim">
        {formatCount(randomLooking - randomValues.length)} more are not listed, and stay in the file.
      </p>
    {/if}
  </section>
{/if}

{#if maskedPlaces.length > 0}
  <section class="stack" aria-label="Masked values">
    <h3>Masked</h3>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, and holds no control) -->
    <ul tabindex="0">
      {#each maskedPlaces as { context, count } (context)}
        <li class="inline">
          <code class="clip grow"><span class="dim">{context}</span>{MASK}</code>
          <span class="dim num">{formatCount(count)}×</span>
        </li>
      {/each}
    </ul>
    {#if unlisted > 0}<p class="dim">And {formatCount(unlisted)} in other places.</p>{/if}
  </section>
{/if}

<p class="dim">
  A secret with no telling name or shape stays, as does other private data such as paths and the contents of
  calls. Read the file before you publish it.
</p>

<style>
  ul {
    /* Five and a half rows, so that a longer list is seen to scroll. */
    max-height: 136px;
    margin: 0;
    padding: 4px 8px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 6px;
    list-style: none;
  }

  li {
    min-height: 24px;
  }

  code {
    white-space: pre;
  }
</style>
