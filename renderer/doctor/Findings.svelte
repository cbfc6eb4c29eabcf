<script lang="ts">
  import type { PlacedFinding } from '../../shared/doctor/api';
  import { plural } from '../../shared/format';
  import FindingCard from './FindingCard.svelte';

  interface Props {
    findings: PlacedFinding[];
    namesServer?: boolean;
    onmute: () => void;
  }

  const { findings, namesServer = false, onmute }: Props = $props();
  const counted = $derived(findings.filter(({ muted }) => !muted));
  const problems = $derived(counted.filter(({ severity }) => severity !== 'hint'));
  const hints = $derived(counted.filter(({ severity }) => severity === 'hint'));
  const muted = $derived(findings.filter(({ muted }) => muted));
  let shown = $state({ hints: false, muted: false });
</script>

{#snippet cards(list: PlacedFinding[], opensFirst = false)}
  {#each list as finding, index (`${index} ${finding.rule}`)}
    <FindingCard {finding} {namesServer} {onmute} open={opensFirst && index === 0} />
  {/each}
{/snippet}

{@render cards(problems, !namesServer)}
{#if hints.length + muted.length > 0}
  <div>
    {#if hints.length > 0}
      <button aria-pressed={shown.hints} onclick={() => (shown.hints = !shown.hints)}>
        {plural(hints.length, 'hint')}
      </button>
    {/if}
    {#if muted.length > 0}
      <button aria-pressed={shown.muted} onclick={() => (shown.muted = !shown.muted)}>
        {muted.length} muted
      </button>
    {/if}
  </div>
{/if}
{#if shown.hints}{@render cards(hints)}{/if}
{#if shown.muted}{@render cards(muted)}{/if}

<style>
  div {
    display: flex;
    gap: 8px;
  }
</style>
