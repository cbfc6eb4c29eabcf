import { asArray, asObject, type JsonObject } from '../common/json';
import { CAPABILITIES, LIST_KINDS, LISTS, type ListKind } from '../inventory/lists';
import { acceptPage, startPaging } from '../inventory/paging';
import { META, type RequestId, type Response } from '../protocol/messages';
import type { Conversation } from './conversation';
import type { Router } from './router';

export type Lists = Map<ListKind, unknown[]>;

/** How a replay speaks to a run, unseen by the client. */
export interface PrivateLink {
  ask(method: string, params: JsonObject): Promise<Pick<Response, 'result' | 'error'>>;
  /** Sends a message whose answer, if it has one, is not waited for. */
  tell(fields: JsonObject): Promise<unknown>;
}

/** Brings a new run, or a new HTTP session, to where the client believes its server to be. */
export class Replay {
  /** The run's own answer to the handshake. */
  offered: JsonObject = {};
  #logLevel?: JsonObject;
  readonly #subscriptions = new Set<string>();
  readonly #streams = new Map<RequestId, unknown>();

  constructor(
    readonly conversation: Conversation,
    readonly link: PrivateLink,
  ) {}

  static through(router: Router, run: number): Replay {
    return new Replay(router.conversation, {
      ask: (method, params) => router.ask(run, method, params),
      tell: (fields) => Promise.resolve(router.tellRun(run, fields)),
    });
  }

  /** Repeats the client's own handshake. Gives the reason if the run cannot serve this client. */
  async handshake(): Promise<string | undefined> {
    const { opening } = this.conversation;
    if (!opening) return undefined;
    // The client made no handshake, so it is enough that the run answers at all.
    if (opening.era === 'bare') return void (await this.#ask('ping', {}));

    const { result, error } = await (opening.era === 'legacy'
      ? this.#ask('initialize', opening.params)
      : this.#ask('server/discover', {}));
    const isSpoken =
      opening.era === 'legacy' ||
      asArray(result.supportedVersions).includes(opening.meta[META.protocolVersion]);
    if (error || !isSpoken)
      return `It refused the client's handshake (${error?.message ?? 'unsupported protocol version'}). If it has changed its protocol era, reconnect the client`;
    this.offered = result;
    if (opening.era === 'legacy') await this.link.tell({ method: 'notifications/initialized' });
    return undefined;
  }

  /** Sends whatever of the log level, subscriptions and listens the run does not have yet. */
  restore(): Promise<unknown> {
    const { logLevel, subscriptions, streams } = this.conversation;
    const answers = [];
    if (logLevel && logLevel !== this.#logLevel)
      answers.push(this.#ask('logging/setLevel', (this.#logLevel = logLevel)));
    for (const uri of this.#subscriptions) {
      if (!subscriptions.has(uri) && this.#subscriptions.delete(uri))
        answers.push(this.#ask('resources/unsubscribe', { uri }));
    }
    for (const uri of subscriptions) {
      if (!this.#subscriptions.has(uri)) answers.push(this.#ask('resources/subscribe', { uri }));
      this.#subscriptions.add(uri);
    }
    for (const [requestId, request] of this.#streams) {
      if (streams.get(requestId)?.request === request) continue;
      this.#streams.delete(requestId);
      answers.push(this.link.tell({ method: 'notifications/cancelled', params: { requestId } }));
    }
    for (const [id, { request }] of streams) {
      // Under the client's own id, since every notification on the stream carries it.
      if (!this.#streams.has(id))
        answers.push(this.link.tell({ id, method: request.method, params: request.params }));
      this.#streams.set(id, request);
    }
    return Promise.all(answers);
  }

  /** The lists that `capabilities` offers. One that cannot be read counts as empty, as it would for the client. */
  async list(capabilities: unknown, kinds: readonly ListKind[] = LIST_KINDS): Promise<Lists> {
    const read = async (kind: ListKind) => {
      const paging = startPaging();
      const pages: unknown[][] = [];
      while (
        asObject(capabilities)[LISTS[kind].capability] &&
        (pages.length === 0 || paging.nextCursor !== undefined)
      ) {
        const { result } = await this.#ask(
          LISTS[kind].method,
          paging.nextCursor === undefined ? {} : { cursor: paging.nextCursor },
        );
        pages.push(acceptPage(paging, kind, result));
      }
      return [kind, pages.flat()] as const;
    };
    return new Map(await Promise.all(kinds.map(read)));
  }

  #ask(method: string, params: JsonObject) {
    const { opening } = this.conversation;
    const identity = [META.protocolVersion, META.clientInfo, META.clientCapabilities];
    const _meta =
      opening?.era === 'modern' && Object.fromEntries(identity.map((key) => [key, opening.meta[key]]));
    return this.link.ask(method, _meta ? { ...params, _meta } : params);
  }
}

const capabilitiesOf = (changed: ListKind[]) =>
  CAPABILITIES.filter((name) => changed.some((kind) => LISTS[kind].capability === name));

const listensFor = ({ streams }: Conversation, name: string) =>
  [...streams].flatMap(([id, { request }]) =>
    asObject(request.params.notifications)[`${name}ListChanged`] === true ? id : [],
  );

/** Tells the client of the lists that changed. */
export function announce(router: Router, changed: ListKind[]): void {
  const { conversation } = router;
  for (const name of capabilitiesOf(changed)) {
    const method = `notifications/${name}/list_changed`;
    // Some legacy clients listen whatever they were told. In the modern era it would be a fault.
    if (conversation.opening?.era !== 'modern') router.tellClient({ method });
    for (const id of listensFor(conversation, name))
      router.tellClient({ method, params: { _meta: { [META.subscriptionId]: id } } });
  }
}

/** Why the client may not hear of these changes, if it may not. */
export function whyUnheard(conversation: Conversation, changed: ListKind[]): string | undefined {
  const isModern = conversation.opening?.era === 'modern';
  const told = (name: string) =>
    asObject(asObject(conversation.agreed?.capabilities)[name]).listChanged === true;
  const unheard = capabilitiesOf(changed)
    .filter((name) => (isModern ? listensFor(conversation, name).length === 0 : !told(name)))
    .join(' and ');
  if (unheard === '') return undefined;
  return isModern
    ? `It is not listening for changes to the ${unheard}`
    : `It was not told at the handshake that the ${unheard} can change`;
}

/** What the new run offers that the client cannot learn without a new handshake. */
export function renegotiated(agreed: JsonObject | undefined, offered: JsonObject): string | undefined {
  if (!agreed) return undefined;
  if (agreed.protocolVersion !== offered.protocolVersion)
    return `The new build speaks protocol ${String(offered.protocolVersion)}`;
  const [before, after] = [agreed, offered].map(({ capabilities }) =>
    Object.keys(asObject(capabilities)).sort().join(', '),
  );
  return before === after
    ? undefined
    : `The capabilities were ${before || 'none'} and are now ${after || 'none'}`;
}
