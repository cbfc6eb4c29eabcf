import type { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { EchoRecording, type RecordingOptions } from './recording';

/** Few clients send DELETE. */
const IDLE_MS = 30 * 60_000;
/** Each holds a file and a socket. */
const MAX_VISITS = 100;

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

/** The visits that have not ended, the one last heard from last. */
export class EchoClients {
  readonly #visits = new Map<string, EchoClient>();

  constructor(
    readonly url: string,
    readonly options: EchoClientOptions,
  ) {}

  find(key: string): EchoClient | undefined {
    return this.#visits.get(key);
  }

  begin(key: string, transport?: EchoClient['transport']): EchoClient {
    const all = [...this.#visits.values()];
    const spare = all.length >= MAX_VISITS && (all.find(({ openRequests }) => openRequests === 0) ?? all[0]);
    if (spare) this.end(spare);
    const recording = new EchoRecording(this.options, () => Promise.resolve(this.end(visit)));
    recording.recorder.event({ type: 'connect', run: 1, url: this.url, headerNames: [] });
    const visit: EchoClient = { key, recording, transport, ended: new AbortController(), openRequests: 0 };
    this.#visits.set(key, visit);
    return visit;
  }

  /** A visit does not expire while it has a request or a stream open. */
  async during(visit: EchoClient, work: () => Promise<void>): Promise<void> {
    clearTimeout(visit.expiry);
    visit.openRequests++;
    this.#visits.delete(visit.key);
    this.#visits.set(visit.key, visit);
    try {
      await work();
    } finally {
      if (--visit.openRequests === 0 && !visit.ended.signal.aborted)
        visit.expiry = setTimeout(() => this.end(visit), this.options.idleMs ?? IDLE_MS);
    }
  }

  end(visit: EchoClient, by: 'client' | 'server' = 'server'): void {
    if (visit.ended.signal.aborted) return;
    this.#visits.delete(visit.key);
    clearTimeout(visit.expiry);
    void visit.transport?.close();
    visit.ended.abort();
    const { recorder } = visit.recording;
    recorder.event(by === 'client' ? { type: 'client-closed' } : { type: 'stop', run: 1, why: 'stop' });
    recorder.event({ type: 'disconnect', run: 1 });
    visit.recording.close();
  }

  endAll(): void {
    for (const visit of this.#visits.values()) this.end(visit);
  }
}
