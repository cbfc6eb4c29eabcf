import { untrack } from 'svelte';
import { messageOf } from '../../shared/errors';
import type { ServerRef } from '../../shared/servers/reference';
import type { Ask, Bench, Exchange, RunningCall } from '../../shared/workbench/api';
import { api, attempt, deck } from '../app/deck.svelte';
import { withTrust } from '../clients/actions';
import { load, type Loaded } from '../common/load.svelte';

/** Call it while a component is set up. It follows the bench from then on. */
export function loadBench(ref: () => ServerRef): Loaded<Bench> {
  const stamp = $derived(deck.state?.workbench?.stamp);
  return load(() => {
    void stamp;
    return api.bench(ref());
  });
}

/** One tool, resource or prompt as the user is trying it. */
export class Asking {
  /** The draft, as JSON text. */
  arguments = $state('{}');
  timeoutSeconds = $state(60);
  exchange = $state.raw<Exchange>();
  /** Why the last request could not be sent. */
  error = $state<string>();
  #sent = $state.raw<{ id: string; startedAt: number }>();

  constructor(
    readonly ref: ServerRef,
    readonly method: Ask['method'],
    readonly name: string,
  ) {}

  get ask(): Ask {
    return { method: this.method, name: this.name, arguments: this.arguments.trim() || '{}' };
  }

  get running(): Omit<RunningCall, 'server'> | undefined {
    const sent = this.#sent;
    return sent && (deck.state?.workbench?.calls.find(({ id }) => id === sent.id) ?? sent);
  }

  /** Sends the draft, with any changes, such as the URI that a template expands to. */
  send(bench: Bench, { asTask = false, ...changes }: Partial<Ask> & { asTask?: boolean } = {}): void {
    withTrust(bench.entry, async () => {
      const id = crypto.randomUUID();
      const timeoutMs = Math.min(Math.max(1, Math.round((this.timeoutSeconds || 60) * 1000)), 2 ** 31 - 1);
      const options = { id, fingerprint: bench.entry?.fingerprint, timeoutMs, asTask };
      this.cancel();
      this.#sent = { id, startedAt: Date.now() };
      const { exchange, error } = await api.send(this.ref, { ...this.ask, ...changes }, options).then(
        (answered) => ({ exchange: answered, error: undefined }),
        (thrown) => ({ exchange: undefined, error: messageOf(thrown) }),
      );
      if (this.#sent?.id === id) [this.#sent, this.exchange, this.error] = [undefined, exchange, error];
    });
  }

  cancel(): void {
    if (this.#sent) void attempt(api.cancelCall(this.#sent.id));
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- filled while deriving, and never listed
const askings = new Map<string, Asking>();

/** The same one each time, so that drafts and answers outlast the screen that shows them. */
export function askingFor(ref: ServerRef, method: Ask['method'], name: string): Asking {
  const key = JSON.stringify([untrack(() => deck.state?.demo), ref, method, name]);
  const asking = askings.get(key) ?? new Asking(ref, method, name);
  askings.set(key, asking);
  return asking;
}
