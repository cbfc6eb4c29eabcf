<script lang="ts">
  import type { ConfiguredServer } from '../../../shared/configs/configured';
  import { describeReach } from '../../../shared/servers/reach';

  const { server }: { server: ConfiguredServer } = $props();
  const { headers, file, scope, project, cwd, envNames, env, overriddenBy, problem } = $derived(server);
  const facts = $derived(
    Object.entries({
      File: file,
      Scope: project ? `${scope}, ${project}` : scope,
      Folder: cwd,
      Variables: env?.join('\n') ?? envNames.join(' '),
      Headers: headers?.join('\n'),
      Overridden: overriddenBy && `by ${overriddenBy}`,
    }),
  );
</script>

{#if problem}<p class="failing">{problem}.</p>{:else}<pre>{describeReach(server).text}</pre>{/if}
<dl class="facts">
  {#each facts.filter(([, value]) => value) as [name, value] (name)}
    <dt>{name}</dt>
    <dd class="prose">{value}</dd>
  {/each}
</dl>

<style>
  dl {
    grid-template-columns: 72px minmax(0, 1fr);
    gap: 2px 8px;
    font-size: 12px;
  }
</style>
