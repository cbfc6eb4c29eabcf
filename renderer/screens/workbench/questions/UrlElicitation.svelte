<script lang="ts">
  import { asString, type JsonObject } from '../../../../shared/common/json';
  import { escapeControls } from '../../../../shared/common/terminal-text';
  import CommandLine from '../../../common/CommandLine.svelte';
  import QuestionBody from './QuestionBody.svelte';
  import Refusals from './Refusals.svelte';

  const { params, answer }: { params: JsonObject; answer: (json: string | null) => void } = $props();
  const address = $derived(asString(params.url) ?? '');
  const url = $derived(URL.parse(address));

  const warning = $derived.by(() => {
    if (!url) return 'This is not a valid URL.';
    if (url.hostname.split('.').some((label) => label.startsWith('xn--')))
      return 'Its host has letters from outside ASCII, which can imitate another name.';
    if (url.username !== '') return 'What stands before the @ is a user name, not the host.';
    return url.protocol === 'https:' ? undefined : 'It does not use HTTPS.';
  });
</script>

<QuestionBody {params}>
  <p class="prose">{asString(params.message)}</p>
  <CommandLine text={escapeControls(address)} />
  <p class="prose">
    {#if url?.host}It leads to <b>{url.host}</b>.{/if}
    {#if warning}<span class="warning">{warning}</span>{/if}
    <span class="dim">MCP Deck never opens it. Copy it into a browser if you trust it.</span>
  </p>
  {#snippet actions()}
    <Refusals {answer} />
    <button class="main" onclick={() => answer('{"action":"accept"}')}>Accept</button>
  {/snippet}
</QuestionBody>
