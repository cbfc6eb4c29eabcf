import { rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createBirpc } from 'birpc';
import type { InstanceStatus } from '../../../shared/lifecycle';
import { callee, overChannel, type Callee } from '../../../shared/rpc';
import { makePrivateFolder, PRIVATE_FILE, type DataPaths } from '../paths';
import type { Variables } from '../supervisor/extra-variables';
import { controlAddress, socketChannel } from './address';

export interface InstanceActions {
  stop(): Promise<void>;
  /** With variables for this restart alone. */
  restart?(variables?: Variables): Promise<void>;
  /** Takes up a change to the server's reload settings. */
  reconfigure?(): Promise<void>;
}

export interface ControlEvents {
  statusChanged(status: InstanceStatus): void;
}

/** Makes an instance visible and controllable. If that cannot be done, the instance runs unseen. */
export class ControlServer {
  readonly #server: Server;
  readonly #marker: string;
  readonly #watchers = new Map<Socket, ControlEvents>();

  constructor(
    paths: DataPaths,
    readonly status: InstanceStatus,
    actions: InstanceActions,
  ) {
    this.#marker = join(paths.live, status.session);
    const methods = callee({ ...actions, status: () => status });
    this.#server = createServer((socket) => {
      const options = { ...overChannel(socketChannel(socket)), eventNames: ['statusChanged' as const] };
      this.#watchers.set(socket, createBirpc<ControlEvents, Callee>(methods, options));
      socket
        .on('error', () => {})
        .on('close', () => this.#watchers.delete(socket))
        .unref();
    });
    try {
      // The socket first: a marker with no socket behind it is taken for a leftover.
      this.#server
        .on('error', () => {})
        .listen(controlAddress(status.session))
        .unref();
      makePrivateFolder(paths.live);
      writeFileSync(this.#marker, String(process.pid), { mode: PRIVATE_FILE });
    } catch {
      // Failing open.
    }
  }

  announce(): void {
    for (const watcher of this.#watchers.values()) watcher.statusChanged(this.status);
  }

  close(): void {
    try {
      rmSync(this.#marker, { force: true });
    } catch {
      // Whoever next finds it unanswered removes it.
    }
    this.#server.close();
    // After the answer to a `stop` in progress has been written.
    setImmediate(() => [...this.#watchers.keys()].forEach((socket) => socket.end()));
  }
}
