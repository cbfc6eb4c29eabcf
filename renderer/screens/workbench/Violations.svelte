<script lang="ts">
  import { formatCount } from '../../../shared/common/format';
  import type { Violation } from '../../../shared/workbench/api';
  import Sentence from '../../common/Sentence.svelte';

  const { title, violations }: { title?: string; violations: Violation[] } = $props();
  const SHOWN = 10;
</script>

<div class="failing">
  {#if title}<p>{title}</p>{/if}
  {#each violations.slice(0, SHOWN) as { pointer, message }, at (at)}
    <p class="prose">
      {#if pointer}<code>{pointer}: </code>{/if}<Sentence text={message} />
    </p>
  {/each}
  {#if violations.length > SHOWN}<p>And {formatCount(violations.length - SHOWN)} more.</p>{/if}
</div>
