<script lang="ts">
  import { describeMaybeAttached, type Configs } from '../../../shared/configs/configured';
  import { plural } from '../../../shared/common/format';
  import { mayHaveAttached, previewDetachAll } from '../clients/actions';
  import { loadConfigs } from '../clients/configs.svelte';
  import Row from './Row.svelte';

  const ADVICE = "Detaching puts each client's entry back as it was. Do it before you uninstall.";

  const configs = loadConfigs();
  const found = $derived(configs.value);

  function summary({ servers, maybeAttached }: Configs): string {
    const attached = servers.filter((server) => server.attached);
    const broken = attached.filter(({ tapProblem }) => tapProblem).length;
    const parts = [
      attached.length > 0 && `${plural(attached.length, 'server')} attached`,
      broken > 0 && `${broken} not recorded (see Clients)`,
      maybeAttached.length > 0 && `${plural(maybeAttached.length, 'config')} may hold attached servers`,
    ];
    return parts.filter(Boolean).join(', ') || 'No server is attached';
  }
</script>

<Row
  label={found ? summary(found) : (configs.error ?? "Reading clients' configs…")}
  note={[ADVICE, ...(found?.maybeAttached ?? []).map(describeMaybeAttached)].join('\n')}
>
  <button disabled={!found || !mayHaveAttached(found)} onclick={() => found && previewDetachAll(found)}>
    Detach all
  </button>
</Row>
