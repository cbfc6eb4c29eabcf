<script lang="ts">
  import { formatCount } from '../../../shared/common/format';
  import { nodeAt } from '../../../shared/common/json-outline';
  import { escapeControls } from '../../../shared/common/terminal-text';
  import type { TrafficPart, TrafficRow } from '../../../shared/traffic/api';
  import CopyButton from '../../common/CopyButton.svelte';
  import JsonTree from '../../common/JsonTree.svelte';
  import { saveFile } from '../../common/save-file';
  import ShowMore from '../../common/ShowMore.svelte';
  import { CHARACTERS_AT_ONCE } from '../../common/text';
  import { attempt } from '../../state/deck.svelte';
  import { hexDump, readPart, withEscapes } from './parts';
  import { payloadOf } from './payload';

  interface Props {
    row: TrafficRow;
    part: TrafficPart;
    which: number;
    /** As it was sent, and not as a tree. */
    isRaw: boolean;
  }

  const { row, part, which, isRaw }: Props = $props();
  const HEX_CHARACTERS = 2048;

  let longer = $state<string>();
  let limit = $state(CHARACTERS_AT_ONCE);
  const text = $derived(longer ?? part.text);
  const isBadFrame = $derived(row.status === 'bad frame');
  const isTree = $derived(part.isJson && !isRaw && !isBadFrame);
  const isToolCall = $derived(row.method === 'tools/call');
  const payload = $derived(isTree ? payloadOf(text, isToolCall) : undefined);
  const title = $derived(payload?.title ?? part.title);

  const read = (length?: number) => readPart(row, which, { text, length: part.length }, length);
  const whole = () => read();
  const loadTo = (length: number) => attempt(read(length).then((more) => (longer = more)));
  const save = () =>
    attempt(
      whole().then((all) => saveFile(`${row.server}-${row.index}.${part.isJson ? 'json' : 'txt'}`, all)),
    );
</script>

<div class="stack part">
  <header class="wrap">
    <h3>{title}</h3>
    {#if which > 0 && row.status === 'tool error'}<span class="tag failing">isError</span>{/if}
    <span class="end"></span>
    {#if part.length > CHARACTERS_AT_ONCE}<button class="small" onclick={save}>Save</button>{/if}
    <CopyButton text={whole} label={payload?.title ? 'Copy message' : 'Copy'} />
  </header>
  {#if part.notes.length > 0}<p class="warning">{part.notes.join(' ')}</p>{/if}
  {#if payload?.isJsonText && payload.text}
    <JsonTree label={title} json={payload.text} root={nodeAt(payload.text)} />
  {:else if payload?.text}
    <pre>{escapeControls(payload.text.slice(0, limit))}</pre>
    <ShowMore
      left={payload.text.length - limit}
      noun="character"
      onclick={() => (limit += CHARACTERS_AT_ONCE)}
    />
  {:else if payload}
    {#if text.length < part.length}
      <p class="dim">
        From the first {formatCount(text.length)} of {formatCount(part.length)} characters.
        <button class="small" onclick={() => loadTo(text.length * 2)}>Load more</button>
      </p>
    {/if}
    <JsonTree label={title} json={text} root={payload.node} path={payload.path} {whole} />
  {:else}
    <pre>{(isBadFrame || isRaw ? withEscapes : escapeControls)(text.slice(0, limit))}</pre>
    <ShowMore
      left={part.length - limit}
      noun="character"
      onclick={() => loadTo((limit += CHARACTERS_AT_ONCE))}
    />
  {/if}
</div>
{#if isBadFrame}
  <div>
    <h3>{text.length > HEX_CHARACTERS ? 'First bytes' : 'Bytes'}</h3>
    <pre class="hex">{hexDump(text.slice(0, HEX_CHARACTERS))}</pre>
  </div>
{/if}

<style>
  .part {
    gap: 4px;
  }

  .hex {
    font-size: 11px;
    white-space: pre;
  }

  header h3 {
    margin: 0;
  }
</style>
