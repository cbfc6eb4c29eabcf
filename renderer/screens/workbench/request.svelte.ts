import { untrack } from 'svelte';
import { messageOf } from '../../../shared/common/errors';
import { MASK } from '../../../shared/masking/names';
import type { ServerRef } from '../../../shared/servers/reference';
import type { Ask, WorkbenchState, Exchange, RunningCall } from '../../../shared/workbench/api';
import { load, type Loaded } from '../../common/load.svelte';
import { api, attempt, deck } from '../../state/deck.svelte';
import { withTrust } from '../clients/actions';

/** A server's workbench state, kept up to date. Call it while a component is being set up. */
export function loadWorkbench(ref: () => ServerRef): Loaded<WorkbenchState> {
  const stamp = $derived(deck.state?.workbench?.stamp);
  return load(() => {
    void stamp;
    return api.bench(ref());
  });
}

/** Starts the server or a copy of it, once its entry is trusted. `track` is given the pending call. */
export function connect(
  ref: ServerRef,
  { entry }: WorkbenchState,
  track = (opening: Promise<unknown>) => opening,
): void {
  withTrust(entry, () => attempt(track(api.openBench(ref, { fingerprint: entry?.fingerprint }))));
}

export const DEFAULT_TIMEOUT_SECONDS = 60;

/** An answer may be a megabyte, so only the latest are held. Drafts are small, and all stay. */
const ANSWERS_KEPT = 50;
let answered: WorkbenchRequest[] = [];

function noteAnswer(request: WorkbenchRequest): void {
  answered = [request, ...answered.filter((other) => other !== request)];
  for (const old of answered.splice(ANSWERS_KEPT)) old.exchange = undefined;
}

interface SendOptions extends Partial<Ask> {
  asTask?: boolean;
  /** The user has been told that it holds a mask, and wants it sent. */
  isMaskMeant?: boolean;
}

/** One tool, resource or prompt as the user is trying it. */
export class WorkbenchRequest {
  /** The draft, as JSON text. */
  arguments = $state('{}');
  timeoutSeconds = $state(DEFAULT_TIMEOUT_SECONDS);
  asTask = $state(false);
  /** What repeats the last request. */
  last = $state.raw<SendOptions>();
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

  get timeoutMs(): number {
    const seconds = this.timeoutSeconds > 0 ? this.timeoutSeconds : DEFAULT_TIMEOUT_SECONDS;
    return Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1);
  }

  get running(): Omit<RunningCall, 'server'> | undefined {
    const sent = this.#sent;
    return sent && (deck.state?.workbench?.calls.find(({ id }) => id === sent.id) ?? sent);
  }

  /** Sends the draft, with any changes, such as the URI that a template expands to. */
  send(
    workbench: WorkbenchState,
    { asTask = false, isMaskMeant = false, ...changes }: SendOptions = {},
  ): void {
    const ask = { ...this.ask, ...changes };
    if (!isMaskMeant && `${ask.name} ${ask.arguments}`.includes(MASK)) {
      this.error = `Nothing was sent. Enter again what the recording shows as ${MASK}.`;
      return;
    }
    withTrust(workbench.entry, async () => {
      const id = crypto.randomUUID();
      const options = { id, fingerprint: workbench.entry?.fingerprint, timeoutMs: this.timeoutMs, asTask };
      this.cancel();
      this.#sent = { id, startedAt: Date.now() };
      this.last = { ...ask, asTask, isMaskMeant };
      const { exchange, error } = await api.send(this.ref, ask, options).then(
        (answer) => ({ exchange: answer, error: undefined }),
        (thrown) => ({ exchange: undefined, error: messageOf(thrown) }),
      );
      if (this.#sent?.id !== id) return;
      [this.#sent, this.exchange, this.error] = [undefined, exchange, error];
      noteAnswer(this);
    });
  }

  cancel(): void {
    if (this.#sent) void attempt(api.cancelCall(this.#sent.id));
  }
}

// eslint-disable-next-line svelte/prefer-svelte-reactivity -- filled while deriving, and never listed
const requests = new Map<string, WorkbenchRequest>();

/** The same one each time, so that drafts and answers outlast the screen that shows them. */
export function requestFor(ref: ServerRef, method: Ask['method'], name: string): WorkbenchRequest {
  const key = JSON.stringify([untrack(() => deck.state?.demo), ref, method, name]);
  const request = requests.get(key) ?? new WorkbenchRequest(ref, method, name);
  requests.set(key, request);
  return request;
}
