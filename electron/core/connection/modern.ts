import { DeckError, RpcError } from '../../../shared/common/errors';
import { asArray, asObject, asString, type JsonObject } from '../../../shared/common/json';
import { CAPABILITIES } from '../../../shared/inventory/lists';
import {
  acknowledgedId,
  messagesIn,
  META,
  MODERN_VERSION,
  serverInfoOf,
  type RequestId,
} from '../../../shared/protocol/messages';
import { noOpenRequests, takeAnswered } from '../../../shared/protocol/pairing';
import type { LogLevel } from '../../../shared/workbench/log-levels';
import { capabilitiesOf, clientInfoOf, type Introduction, type SdkClient } from './sdk';
import type { RelayTransport } from './transport';

interface Pending {
  resolve(result: JsonObject): void;
  reject(error: unknown): void;
  onAcknowledged?(notifications: JsonObject): void;
}

/** What every request of this era carries in place of a handshake. */
export function envelopeFor(introduction: Introduction): JsonObject {
  return {
    [META.protocolVersion]: MODERN_VERSION,
    [META.clientInfo]: clientInfoOf(introduction),
    [META.clientCapabilities]: capabilitiesOf(introduction, 'modern'),
  };
}

/**
 * The era is stateless, so a client is little more than matching answers to requests. The SDK's client always
 * validates results, and would hide a whole list or answer over the very fault that the user is looking for.
 */
export function connectModern(
  transport: RelayTransport,
  discover: JsonObject,
  introduction: Introduction,
): SdkClient {
  const open = noOpenRequests<Pending>();
  const envelope = envelopeFor(introduction);
  let lastId = 0;
  let logLevel: LogLevel | undefined;

  transport.onmessage = (frame: unknown) => {
    const [message] = messagesIn(frame);
    if (message?.kind === 'notification')
      open.client
        .get(acknowledgedId(message) ?? '')
        ?.onAcknowledged?.(asObject(message.params.notifications));
    if (message?.kind !== 'response') return;
    const { request } = takeAnswered(open, 'server', message.id) ?? {};
    const { error, result } = message;
    if (error)
      request?.reject(new RpcError(Number(error.code), error.message, asObject(asObject(frame).error).data));
    else request?.resolve(result);
  };
  transport.onclose = () => open.client.forEach((request) => request.reject(transport.ended.reason));

  function request(
    method: string,
    params: JsonObject,
    signal: AbortSignal,
    onAcknowledged?: Pending['onAcknowledged'],
  ) {
    const id: RequestId = ++lastId;
    const cancel = () => {
      open.client.get(id)?.reject(signal.reason);
      if (open.client.delete(id))
        void transport.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    };
    return new Promise<JsonObject>((resolve, reject) => {
      for (const ended of [signal, transport.ended]) ended.throwIfAborted();
      open.client.set(id, { resolve, reject, onAcknowledged });
      signal.addEventListener('abort', cancel);
      const _meta = { ...envelope, [META.logLevel]: logLevel, ...asObject(params._meta) };
      void transport.send({ jsonrpc: '2.0', id, method, params: { ...params, _meta } });
    }).finally(() => signal.removeEventListener('abort', cancel));
  }

  /** Resolves to what the server agreed to send. The request stays open until `signal` ends it. */
  const listen = (notifications: JsonObject, signal: AbortSignal) =>
    new Promise<JsonObject>((resolve, reject) => {
      request('subscriptions/listen', { notifications }, signal, resolve).then(() => resolve({}), reject);
    });

  const capabilities = asObject(discover.capabilities);
  const changing = CAPABILITIES.filter((name) => asObject(capabilities[name]).listChanged === true);
  const changes = Object.fromEntries(changing.map((name) => [`${name}ListChanged`, true]));
  return {
    era: 'modern',
    protocolVersion: MODERN_VERSION,
    server: serverInfoOf(discover),
    capabilities,
    instructions: asString(discover.instructions),
    request,
    listen: changing.length > 0 ? () => listen(changes, new AbortController().signal) : undefined,
    async subscribe(uri, signal) {
      const end = new AbortController();
      const agreed = await listen({ resourceSubscriptions: [uri] }, AbortSignal.any([signal, end.signal]));
      if (asArray(agreed.resourceSubscriptions).length > 0) return () => Promise.resolve(end.abort());
      end.abort();
      throw new DeckError('refused', `The server does not send updates of ${uri}`);
    },
    setLogLevel: (level) => Promise.resolve((logLevel = level)),
    // This era has no ping.
    heartbeatMethod: 'server/discover',
  };
}
