import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import { ownKey } from '../../../../shared/servers/name';
import { deck } from '../../../state/deck.svelte';
import { loadBench, type Asking } from '../asking.svelte';

/** The calls that are repeated after each reload, on screen or not, each with the way to stop that. */
export const reruns = new SvelteMap<Asking, () => void>();

function watch(asking: Asking): void {
  const loaded = loadBench(() => asking.ref);
  let seen: { session?: string; run: number } | undefined;
  /** The restart after a crash in the call is let pass, or the call would crash it again and again. */
  let excused: string | undefined;
  $effect(() => {
    const bench = loaded.value;
    if (!bench?.connection) return;
    const [before, now] = [seen, { session: bench.instance?.session, run: bench.connection.run }];
    seen = now;
    if (!before || before.session !== now.session || now.run <= before.run) return;
    untrack(() => {
      const { last, running, exchange } = asking;
      const interrupted = running?.id ?? (exchange?.outcome === 'failed' ? exchange.id : excused);
      if (running || interrupted !== excused) excused = interrupted;
      else if (last) asking.send(bench, last);
    });
  });
}

/** Another server may take the name of one that is removed, and must not be sent its calls. */
function stopWithServer(asking: Asking): void {
  const key = 'instance' in asking.ref ? asking.ref.instance : '';
  const wasDemo = deck.state?.demo;
  $effect(() => {
    const isRemoved = key.startsWith(ownKey('')) && !deck.state?.instances.some((view) => view.key === key);
    if (isRemoved || deck.state?.demo !== wasDemo) untrack(() => setRerun(asking, false));
  });
}

export function setRerun(asking: Asking, isOn: boolean): void {
  reruns.get(asking)?.();
  reruns.delete(asking);
  if (!isOn) return;
  const stop = $effect.root(() => {
    watch(asking);
    stopWithServer(asking);
  });
  reruns.set(asking, stop);
}

export const rerunsOf = (key: string): Asking[] =>
  [...reruns.keys()].filter(({ ref }) => 'instance' in ref && ref.instance === key);
