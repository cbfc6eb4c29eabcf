import { createBirpc } from 'birpc';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import { isObject } from '../../../shared/common/json';
import { callee, overChannel, type Callee } from '../../../shared/common/rpc';
import type { InstanceStatus } from '../../../shared/session/lifecycle';
import { attempt } from '../os/attempt';
import { controlAddress, LISTEN_AGAIN_SIGNAL, socketChannel } from '../os/control-socket';
import { makePrivateFolder, PRIVATE_FILE, type DataPaths } from '../os/paths';
import type { Variables } from '../settings/extra-variables';

export interface InstanceActions {
  stop(): Promise<void>;
  /** With variables for this restart alone. */
  restart?(variables?: Variables): Promise<void>;
  /** Takes up a change to the server's reload settings. */
  reconfigure?(): Promise<void>;
}

/** A live instance, whether this process supervises it or another does. */
export interface InstanceHandle extends Required<InstanceActions> {
  readonly status: InstanceStatus;
}

export interface ControlEvents {
  statusChanged(status: InstanceStatus): void;
}

function checkArguments(name: string, [variables]: unknown[]): unknown[] {
  // JSON turns an argument that was left out into null.
  if (name !== 'restart' || variables === undefined || variables === null) return [];
  if (isObject(variables) && Object.values(variables).every((value) => typeof value === 'string'))
    return [variables];
  throw new DeckError('bad-call', 'Variables must map names to texts');
}

/** One listener serves them all, since the app supervises many instances. */
const openServers = new Set<ControlServer>();
const listenAgain = () => openServers.forEach((server) => server.listen());

/** Makes an instance visible and controllable. If that cannot be done, the instance runs unseen. */
export class ControlServer {
  #server?: Server;
  readonly #methods: Callee;
  readonly #marker: string;
  readonly #watchers = new Map<Socket, ControlEvents>();

  constructor(
    paths: DataPaths,
    readonly status: InstanceStatus,
    actions: InstanceActions,
  ) {
    this.#marker = join(paths.live, status.session);
    this.#methods = callee({ ...actions, status: () => status }, checkArguments);
    if (openServers.size === 0) process.on(LISTEN_AGAIN_SIGNAL, listenAgain);
    openServers.add(this);
    // The socket first: a marker with no socket behind it may be taken for a leftover.
    this.listen();
    attempt(() => {
      makePrivateFolder(paths.live);
      writeFileSync(this.#marker, String(process.pid), { mode: PRIVATE_FILE });
    });
  }

  /** Does nothing while the socket is in place. */
  listen(): void {
    const address = attempt(() => controlAddress(this.status.session));
    if (address === undefined || (this.#server?.listening && existsSync(address))) return;
    // Closing removes whatever has the address, so it comes first. Open connections stay.
    this.#server?.close();
    this.#server = createServer((socket) => this.#accept(socket))
      .on('error', () => {})
      .listen(address)
      .unref();
  }

  announce(): void {
    for (const watcher of this.#watchers.values()) watcher.statusChanged(this.status);
  }

  close(): void {
    openServers.delete(this);
    if (openServers.size === 0) process.off(LISTEN_AGAIN_SIGNAL, listenAgain);
    // If this fails, whoever next finds it unanswered removes it.
    attempt(() => rmSync(this.#marker, { force: true }));
    this.#server?.close();
    // After the answer to a `stop` in progress has been written.
    setImmediate(() => [...this.#watchers.keys()].forEach((socket) => socket.end()));
  }

  #accept(socket: Socket): void {
    const options = { ...overChannel(socketChannel(socket)), eventNames: ['statusChanged' as const] };
    this.#watchers.set(socket, createBirpc<ControlEvents, Callee>(this.#methods, options));
    socket
      .on('error', () => {})
      .on('close', () => this.#watchers.delete(socket))
      .unref();
  }
}
