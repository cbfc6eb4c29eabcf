<script lang="ts">
  import type { Snippet } from 'svelte';
  import { limitDepth, type JsonObject } from '../../../../shared/common/json';
  import JsonText from '../../../common/JsonText.svelte';

  interface Props {
    params: JsonObject;
    children: Snippet;
    /** Stays in sight however far the rest is scrolled. */
    problems?: Snippet;
    actions: Snippet;
  }

  const { params, children, problems, actions }: Props = $props();
  let showsRequest = $state(false);
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<div class="pane scroll" tabindex="0">
  {@render children()}
  <details bind:open={showsRequest}>
    <summary class="dim">As the server sent it</summary>
    {#if showsRequest}<JsonText json={JSON.stringify(limitDepth(params))} />{/if}
  </details>
</div>
<div class="problems" aria-live="polite">{@render problems?.()}</div>
<!-- The second click of a double click would answer the next question, unread. -->
<div class="bar" role="presentation" onclickcapture={(event) => event.detail > 1 && event.stopPropagation()}>
  {@render actions()}
</div>

<style>
  .scroll {
    flex: auto;
    border-block: 1px solid var(--line);
  }

  .problems:has(:global(*)) {
    flex: none;
    max-height: 5lh;
    padding: 8px 16px 0;
    overflow: auto;
  }
</style>
