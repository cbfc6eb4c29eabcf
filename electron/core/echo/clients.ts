import type { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { EchoRecording, type RecordingOptions } from './recording';

/** Few clients send DELETE. */
const IDLE_MS = 30 * 60_000;
/** Each holds a file and a socket. */
const MAX_CLIENTS = 100;

export interface EchoClientOptions extends RecordingOptions {
  idleMs?: number;
}

/** What is recorded as one session: an `Mcp-Session-Id`, or all that one client sends without one. */
export interface EchoClient {
  key: string;
  recording: EchoRecording;
  /** Set if it has a session id, which is then its key. */
  transport?: WebStandardStreamableHTTPServerTransport;
  /** Aborted when it ends, which ends its streams. */
  ended: AbortController;
  openRequests: number;
  expiry?: NodeJS.Timeout;
}

/** The connected clients, ordered by when each was last heard from. */
export class EchoClients {
  readonly #clients = new Map<string, EchoClient>();

  constructor(
    readonly url: string,
    readonly options: EchoClientOptions,
  ) {}

  find(key: string): EchoClient | undefined {
    return this.#clients.get(key);
  }

  begin(key: string, transport?: EchoClient['transport']): EchoClient {
    const all = [...this.#clients.values()];
    const spare = all.length >= MAX_CLIENTS && (all.find(({ openRequests }) => openRequests === 0) ?? all[0]);
    if (spare) this.end(spare);
    const recording = new EchoRecording(this.options, () => Promise.resolve(this.end(client)));
    recording.recorder.event({ type: 'connect', run: 1, url: this.url, headerNames: [] });
    const client: EchoClient = { key, recording, transport, ended: new AbortController(), openRequests: 0 };
    this.#clients.set(key, client);
    return client;
  }

  /** A client does not expire while it has a request or a stream open. */
  async during(client: EchoClient, work: () => Promise<void>): Promise<void> {
    clearTimeout(client.expiry);
    client.openRequests++;
    this.#clients.delete(client.key);
    this.#clients.set(client.key, client);
    try {
      await work();
    } finally {
      if (--client.openRequests === 0 && !client.ended.signal.aborted)
        client.expiry = setTimeout(() => this.end(client), this.options.idleMs ?? IDLE_MS);
    }
  }

  end(client: EchoClient, by: 'client' | 'server' = 'server'): void {
    if (client.ended.signal.aborted) return;
    this.#clients.delete(client.key);
    clearTimeout(client.expiry);
    void client.transport?.close();
    client.ended.abort();
    const { recorder } = client.recording;
    recorder.event(by === 'client' ? { type: 'client-closed' } : { type: 'stop', run: 1, why: 'stop' });
    recorder.event({ type: 'disconnect', run: 1 });
    client.recording.close();
  }

  endAll(): void {
    for (const client of this.#clients.values()) this.end(client);
  }
}
