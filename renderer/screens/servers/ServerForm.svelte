<script lang="ts">
  import { messageOf } from '../../../shared/common/errors';
  import { serverDefinition, validated, type ServerDefinition } from '../../../shared/servers/definition';
  import { freeName, ownKey } from '../../../shared/servers/name';
  import { parseSnippet } from '../../../shared/servers/snippet';
  import Dialog from '../../common/Dialog.svelte';
  import { api, attempt } from '../../state/deck.svelte';
  import { go, route } from '../../state/route.svelte';
  import { fromDraft, toDraft } from './draft';
  import ServerFields from './ServerFields.svelte';

  interface Props {
    title: string;
    initial?: ServerDefinition;
    editing?: { name: string; isLive: boolean };
    taken: string[];
    onclose: () => void;
  }

  const { title, initial, editing, taken, onclose }: Props = $props();

  // svelte-ignore state_referenced_locally (the form edits a copy)
  let drafts = $state(initial ? [toDraft(initial)] : []);
  let snippetNote = $state<string>();
  let error = $state<string>();

  const confirm = $derived(
    editing
      ? editing.isLive
        ? 'Save and restart'
        : 'Save'
      : drafts.length > 1
        ? `Add and start ${drafts.length}`
        : 'Add and start',
  );

  function readSnippet(text: string) {
    [drafts, snippetNote, error] = [[], undefined, undefined];
    if (text.trim() === '') return;
    try {
      const { servers } = parseSnippet(text);
      for (const server of servers) {
        drafts.push(
          toDraft({ ...server, name: freeName(server.name, [...taken, ...drafts.map(({ name }) => name)]) }),
        );
      }
    } catch (thrown) {
      snippetNote = messageOf(thrown);
    }
  }

  async function save() {
    const servers = drafts.map((draft) => validated(serverDefinition, fromDraft(draft), 'bad-server'));
    const [first] = servers;
    if (editing && first) {
      await api.editServer(editing.name, first);
      if (route.parts[1] === ownKey(editing.name)) go('instance', ownKey(first.name), route.parts[2] ?? '');
    } else {
      await api.addServers(servers);
      void attempt(Promise.all(servers.map(({ name }) => api.start(name))));
      go('overview');
    }
  }

  function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
    const isOneLine = !event.currentTarget.value.includes('\n');
    if (event.key !== 'Enter' || event.shiftKey || !isOneLine || drafts.length === 0) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
</script>

<Dialog {title} {confirm} bind:error disabled={drafts.length === 0} onconfirm={save} {onclose}>
  {#if !initial}
    <label class="stack">
      <span class="dim">Command line, URL, or the config snippet from its README</span>
      <textarea
        class="mono"
        placeholder="npx -y @modelcontextprotocol/server-memory"
        spellcheck="false"
        oninput={(event) => readSnippet(event.currentTarget.value)}
        onkeydown={submitOnEnter}></textarea>
    </label>
    {#if snippetNote}<p class="warning prose" role="status">{snippetNote}</p>{/if}
  {/if}
  {#each drafts, index (index)}
    <ServerFields bind:draft={drafts[index]!} />
  {/each}
</Dialog>

<style>
  textarea {
    min-height: 68px;
    max-height: 200px;
  }
</style>
