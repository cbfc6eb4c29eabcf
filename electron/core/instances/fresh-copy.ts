import type { SessionContext } from '../../../shared/doctor/session';
import type { ServerId } from '../../../shared/servers/identity';
import { foldRecord } from '../../../shared/session/fold';
import { parseRecord } from '../../../shared/session/journal';
import { emptySessionState } from '../../../shared/session/state';
import { openConnection, type HandshakeOptions, type Opened } from '../connection/handshake';
import { eachLine } from '../os/lines';
import type { DataPaths } from '../os/paths';
import type { ServerSpec } from '../run/spec';
import { Supervisor } from '../supervisor/supervisor';

export interface CopyOptions {
  paths: DataPaths;
  name: string;
  serverId: ServerId;
  trial?: true;
  /** False for a copy that should have no terminal, as under another client. */
  pty?: boolean;
  /** How long the server gets to exit by itself afterwards. */
  eofGraceMs?: number;
  signal?: AbortSignal;
}

/** A copy of a server that is started for one job. It is judged in memory, so a full disk does not matter. */
export class FreshCopy {
  readonly supervisor: Supervisor;
  readonly #state = emptySessionState();
  readonly #stopped = new AbortController();

  constructor(readonly options: CopyOptions) {
    const { paths, name, serverId, trial, signal, pty = true } = options;
    this.supervisor = new Supervisor({
      paths,
      name,
      serverId,
      trial,
      control: 'launched',
      wantsPty: () => pty,
      actions: { stop: () => this.stop() },
      onRecords: eachLine((line) =>
        foldRecord(this.#state, parseRecord(line), { offset: 0, length: line.length }),
      ),
    });
    if (signal?.aborted) this.#stopped.abort();
    signal?.addEventListener('abort', this.#cancel);
  }

  get sessionContext(): SessionContext {
    this.supervisor.recorder.flush();
    return { state: this.#state, now: Date.now(), live: true };
  }

  async connect(spec: ServerSpec, options: Omit<HandshakeOptions, 'signal'>): Promise<Opened> {
    const opened = await openConnection(this.supervisor, spec, { ...options, signal: this.#stopped.signal });
    if (opened.outcome === 'connected') this.supervisor.update({ state: 'running' });
    return opened;
  }

  stop(): Promise<void> {
    this.#stopped.abort();
    this.supervisor.noteStop('stop');
    return this.supervisor.stopRuns(this.options.eofGraceMs);
  }

  async close(): Promise<void> {
    this.options.signal?.removeEventListener('abort', this.#cancel);
    if (this.supervisor.serving) await this.stop();
    this.supervisor.close();
  }

  readonly #cancel = () => void this.stop();
}
