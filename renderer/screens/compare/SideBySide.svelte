<script lang="ts">
  import type { DiffRow, Segment, SideBySide } from '../../../shared/compare/side-by-side';
  import { plural } from '../../../shared/common/format';
  import Empty from '../../common/Empty.svelte';
  import Pending from '../../common/Pending.svelte';

  const { diff, error, headings }: { diff?: SideBySide; error?: string; headings: string[] } = $props();
  const CONTEXT_LINES = 4;

  const rows = $derived(diff?.state === 'ready' ? diff.rows : []);
  let isUnfolded = $derived(rows.every((row) => row.same));

  /** A number stands for that many unchanged lines. */
  const shown = $derived.by(() => {
    const items: (DiffRow | number)[] = [];
    rows.forEach((row, index) => {
      const near = rows.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
      const last = items.at(-1);
      if (isUnfolded || near.some(({ same }) => !same)) items.push(row);
      else if (typeof last === 'number') items[items.length - 1] = last + 1;
      else items.push(1);
    });
    return items;
  });
</script>

{#snippet cell(segments: Segment[] | undefined, tone: string)}
  <td class={segments && tone}>
    {#each segments ?? [] as { text, marked }, index (index)}{#if marked}<mark>
          {text}
        </mark>{:else}{text}{/if}{/each}
  </td>
{/snippet}

{#if !diff}
  <Pending {error} />
{:else if diff.state === 'too-large'}
  <Empty title="Too large to compare line by line">Each session's own page has the whole of it.</Empty>
{:else if rows.length === 0}
  <Empty title="There is nothing on either side" />
{:else}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <section class="scroll" tabindex="0" aria-label="Side by side">
    <table>
      <thead>
        <tr>
          {#each headings as heading, index (index)}<th>{heading}</th>{/each}
        </tr>
      </thead>
      <tbody class="mono">
        {#each shown as item, index (index)}
          {#if typeof item === 'number'}
            <tr>
              <td colspan="2">
                <button class="plain accent" onclick={() => (isUnfolded = true)}>
                  ⋯ {plural(item, 'unchanged line')}
                </button>
              </td>
            </tr>
          {:else}
            <tr>
              {@render cell(item.left, item.same ? 'dim' : 'removed')}{@render cell(
                item.right,
                item.same ? 'dim' : 'added',
              )}
            </tr>
          {/if}
        {/each}
      </tbody>
    </table>
  </section>
{/if}

<style>
  table {
    table-layout: fixed;
    border-top: 1px solid var(--line);
  }

  th {
    padding-left: 22px;
  }

  td {
    position: relative;
    height: 22px;
    padding: 1px 8px 1px 22px;
    border: 0;
    vertical-align: top;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }

  :is(td, th) + :is(td, th) {
    border-left: 1px solid var(--line);
  }

  .removed {
    --tone: var(--failing);
    --sign: '−';
  }

  .added {
    --tone: var(--ok);
    --sign: '+';
  }

  .removed,
  .added {
    background: color-mix(in srgb, var(--tone) 11%, transparent);
  }

  td::before {
    content: var(--sign);
    position: absolute;
    left: 7px;
    color: var(--tone);
  }

  mark {
    border-radius: 2px;
    background: color-mix(in srgb, var(--tone) 30%, transparent);
    color: inherit;
  }
</style>
