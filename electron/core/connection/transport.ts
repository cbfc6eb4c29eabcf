import { setMaxListeners } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { stringifyExact, tryParseExact } from '../../../shared/exact-json';
import { asObject, type JsonObject } from '../../../shared/json';
import { messagesIn, type Notification, type Response } from '../../../shared/protocol/messages';
import { eachLine } from '../lines';
import type { ClientStreams } from '../relay/relay';

const PROBE_ID = 'mcpdeck-probe';
const ENVELOPE = ['jsonrpc', 'id', 'method', 'params', 'result', 'error'];

/** The transport that both SDKs speak through: the client's end of a relay. */
export class RelayTransport {
  onmessage?: (message: never) => void;
  onclose?: () => void;
  closed = false;
  readonly streams: ClientStreams;
  readonly #ended = new AbortController();
  readonly #listeners = new Set<(notification: Notification) => void>();
  readonly #input = new PassThrough();
  #onProbeAnswer?: (answer: Response) => void;

  constructor() {
    // Each open request listens for the end.
    setMaxListeners(0, this.ended);
    const onChunk = eachLine((line) => [tryParseExact(line)].flat().forEach((frame) => this.#receive(frame)));
    const output = new Writable({
      write(chunk: Buffer, _encoding, done) {
        onChunk(chunk);
        done();
      },
    });
    this.streams = { input: this.#input, output };
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** Returns what stops it. */
  listen(listener: (notification: Notification) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Sends `server/discover` before any SDK is involved, since the answer decides which one. */
  probe(params: JsonObject): Promise<Response> {
    void this.send({ jsonrpc: '2.0', id: PROBE_ID, method: 'server/discover', params });
    return new Promise((resolve) => (this.#onProbeAnswer = resolve));
  }

  start(): Promise<void> {
    return this.closed ? Promise.reject(new Error('The server has exited')) : Promise.resolve();
  }

  send(message: object): Promise<void> {
    if (!this.closed) this.#input.write(`${stringifyExact(message)}\n`);
    return Promise.resolve();
  }

  close(): Promise<void> {
    if (!this.closed) {
      this.closed = true;
      this.#onProbeAnswer?.({ kind: 'response', result: {} });
      this.#ended.abort();
      this.onclose?.();
    }
    return Promise.resolve();
  }

  #receive(frame: unknown): void {
    const [message] = messagesIn(frame);
    if (!message || message.kind === 'invalid' || this.closed) return;
    if (message.kind === 'response' && message.id === PROBE_ID) return this.#onProbeAnswer?.(message);
    if (message.kind === 'notification') for (const listener of this.#listeners) listener(message);
    // The SDKs drop a message with a field that they do not know, which would look like silence.
    const fields = Object.entries(asObject(frame)).filter(
      ([name, value]) => ENVELOPE.includes(name) && value !== null,
    );
    this.onmessage?.(Object.fromEntries(fields) as never);
  }
}
