import { DeckError, toErrorData, type ErrorData } from './errors';
import { asObject, tryParseJson, type JsonObject } from './json';

/** Errors cross a channel as data, since no transport keeps an error's fields. */
export type RpcReply = { value: unknown } | { error: ErrorData };

/** The far end of a channel: one function that takes any call by name. */
export interface Callee {
  call(name: string, args: unknown[]): Promise<RpcReply>;
}

/** Serves the methods of `target`. `check` may refuse a call, and returns the arguments to use. */
export function callee(target: object, check = (_name: string, args: unknown[]) => args): Callee {
  return {
    async call(name, args) {
      try {
        const checked = check(name, args);
        const method: unknown = name in Object.prototype ? undefined : Reflect.get(target, name);
        if (typeof method !== 'function')
          throw new DeckError('unsupported', `There is no call named ${name}`);
        return { value: await Reflect.apply(method, target, checked) };
      } catch (error) {
        return { error: toErrorData(error) };
      }
    },
  };
}

/** The typed methods of whatever a `Callee` serves. */
export function caller<Api extends object>(remote: Callee): Api {
  const method =
    (name: string) =>
    async (...args: unknown[]) => {
      const reply = await remote.call(name, args);
      if ('error' in reply) throw new DeckError(reply.error.code, reply.error.message);
      return reply.value;
    };
  return new Proxy({} as Api, { get: (_, name) => (name === 'then' ? undefined : method(String(name))) });
}

/** What Electron IPC, the WebSocket and the control socket all provide: JSON text each way. */
export interface Channel {
  post: (text: string) => void;
  on: (listener: (text: string) => void) => void;
}

/** birpc throws, where nothing can catch it, at a method or an id that is no text. Such a packet is ignored. */
function parsePacket(text: string): JsonObject {
  const packet = asObject(tryParseJson(text));
  const { m: method = '', i: id = '' } = packet;
  return typeof method === 'string' && typeof id === 'string' ? packet : {};
}

/** birpc's options for a channel. No time-out, because stopping a server takes as long as it takes. */
export function overChannel(channel: Channel) {
  return {
    ...channel,
    serialize: JSON.stringify,
    deserialize: parsePacket,
    // What every object inherits is not on offer.
    resolver: <Method>(name: string, method: Method) => (name in Object.prototype ? undefined : method),
    timeout: -1,
  };
}
