import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import { ownKey } from '../../../../shared/servers/name';
import { deck } from '../../../state/deck.svelte';
import { loadWorkbench, type WorkbenchRequest } from '../request.svelte';

/** The calls that are repeated after each reload, on screen or not, each with the way to stop that. */
export const reruns = new SvelteMap<WorkbenchRequest, () => void>();

function rerunAfterReloads(request: WorkbenchRequest): void {
  const loaded = loadWorkbench(() => request.ref);
  let seen: { session?: string; run: number } | undefined;
  /** The call that crashed the server. The restart that follows does not repeat it, or it would crash for ever. */
  let interruptedId: string | undefined;
  $effect(() => {
    const workbench = loaded.value;
    if (!workbench?.connection) return;
    const [before, now] = [seen, { session: workbench.instance?.session, run: workbench.connection.run }];
    seen = now;
    if (!before || before.session !== now.session || now.run <= before.run) return;
    untrack(() => {
      const { last, running, exchange } = request;
      const interrupted = running?.id ?? (exchange?.outcome === 'failed' ? exchange.id : interruptedId);
      if (running || interrupted !== interruptedId) interruptedId = interrupted;
      else if (last) request.send(workbench, last);
    });
  });
}

/** Another server may take the name of one that is removed, and must not be sent its calls. */
function stopWithServer(request: WorkbenchRequest): void {
  const key = 'instance' in request.ref ? request.ref.instance : '';
  const wasDemo = deck.state?.demo;
  $effect(() => {
    const isRemoved = key.startsWith(ownKey('')) && !deck.state?.instances.some((view) => view.key === key);
    if (isRemoved || deck.state?.demo !== wasDemo) untrack(() => setRerun(request, false));
  });
}

export function setRerun(request: WorkbenchRequest, isOn: boolean): void {
  reruns.get(request)?.();
  reruns.delete(request);
  if (!isOn) return;
  const stop = $effect.root(() => {
    rerunAfterReloads(request);
    stopWithServer(request);
  });
  reruns.set(request, stop);
}

export const rerunsOf = (key: string): WorkbenchRequest[] =>
  [...reruns.keys()].filter(({ ref }) => 'instance' in ref && ref.instance === key);
