import { version } from '../../../package.json';
import { DECK_CLIENT } from '../../../shared/clients/identity';
import { DeckError, RpcError } from '../../../shared/common/errors';
import type { JsonObject } from '../../../shared/common/json';
import type { Era, Implementation } from '../../../shared/protocol/messages';
import type { LogLevel } from '../../../shared/workbench/log-levels';
import type { Persona } from '../../../shared/workbench/persona';
import { logError } from '../os/error-log';

export const CLIENT_INFO = { name: DECK_CLIENT, version };

/** Our own time-outs decide, so that a server's error code is never mistaken for one. */
export const NO_SDK_TIMEOUT = 2 ** 31 - 1;

/** For a request that nobody waits for. The recording shows a server's refusal or silence, so only other errors are logged. */
export const logUnlessOfServer = (doing: string) => (error: unknown) => {
  if (!(error instanceof RpcError || error instanceof DeckError)) logError(doing, error);
};

/** Answers a server's request for elicitation, sampling or roots. `signal`: it no longer wants to know. */
export type Answer = (method: string, params: JsonObject, signal: AbortSignal) => Promise<JsonObject>;

/** Who we are to a server. With none of these, we are MCP Deck and can be asked nothing. */
export interface Introduction {
  persona?: Persona;
  answer?: Answer;
  /** Another client's capabilities, to declare as they are. */
  declared?: JsonObject;
}

export function clientInfoOf({ persona }: Introduction): Required<Implementation> {
  return { name: persona?.name ?? DECK_CLIENT, version };
}

export function capabilitiesOf({ persona, declared }: Introduction, era: Era): JsonObject {
  if (declared) return declared;
  const { elicitation, sampling, roots } = persona ?? {};
  const asTasks = {
    ...(sampling && { sampling: { createMessage: {} } }),
    ...(elicitation && { elicitation: { create: {} } }),
  };
  return {
    ...(elicitation && { elicitation: { form: {}, url: {} } }),
    ...(sampling && { sampling: { tools: {} } }),
    ...(roots && { roots: era === 'legacy' ? { listChanged: true } : {} }),
    ...(era === 'modern'
      ? { extensions: { 'io.modelcontextprotocol/tasks': {} } }
      : (sampling || elicitation) && { tasks: { cancel: {}, requests: asTasks } }),
  };
}

/** What we need of a client, in either era. Results are not validated: one bad tool must not hide a list. */
export interface SdkClient {
  era: Era;
  protocolVersion: string;
  server?: Implementation;
  capabilities: JsonObject;
  instructions?: string;
  /** One request and its answer, whatever more that asks for. */
  request(method: string, params: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  /** Asks for list_changed notifications, in the era where they have to be asked for. */
  listen?(): Promise<unknown>;
  /** Resolves to what ends the subscription. */
  subscribe(uri: string, signal: AbortSignal): Promise<() => Promise<unknown>>;
  setLogLevel(level: LogLevel, signal: AbortSignal): Promise<unknown>;
  announceRoots?(): Promise<void>;
  heartbeatMethod: string;
}
