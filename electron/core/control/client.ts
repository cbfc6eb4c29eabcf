import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { createBirpc } from 'birpc';
import { codeOf, DeckError } from '../../../shared/errors';
import type { InstanceStatus } from '../../../shared/lifecycle';
import { caller, overChannel, type Callee } from '../../../shared/rpc';
import { attempt } from '../attempt';
import type { DataPaths } from '../paths';
import { settlesWithin } from '../timing';
import { controlAddress, socketChannel } from './address';
import type { ControlEvents, InstanceActions } from './server';

/** A supervisor answers at once unless it is suspended, and then it must not hold up the others. */
const STATUS_TIMEOUT_MS = 2000;

/** A live instance, whether this process supervises it or another does. */
export interface InstanceHandle extends Required<InstanceActions> {
  readonly status: InstanceStatus;
}

/** The instances that other processes supervise, each over its control socket. */
export class RemoteInstances {
  readonly #sockets = new Map<string, Socket>();
  readonly #handles = new Map<string, InstanceHandle>();

  constructor(
    readonly paths: DataPaths,
    readonly onChange: () => void = () => {},
  ) {}

  get all(): InstanceHandle[] {
    return [...this.#handles.values()];
  }

  /** Connects to those that have appeared since the last call. */
  async discover(isLocal: (id: string) => boolean = () => false): Promise<void> {
    const marked = attempt(() => readdirSync(this.paths.live)) ?? [];
    const unseen = marked.filter((id) => !this.#sockets.has(id) && !isLocal(id));
    await settlesWithin(Promise.allSettled(unseen.map((id) => this.#connect(id))), STATUS_TIMEOUT_MS);
  }

  close(): void {
    for (const socket of this.#sockets.values()) socket.destroy();
  }

  async #connect(session: string): Promise<void> {
    const address = controlAddress(session);
    const socket = connect(address).on('error', () => {});
    this.#sockets.set(session, socket);
    const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
    void closed.then(() => {
      this.#sockets.delete(session);
      if (this.#handles.delete(session)) this.onChange();
    });

    try {
      await once(socket, 'connect');
    } catch (error) {
      // Nothing listens, so its supervisor was killed.
      if (codeOf(error) === 'ECONNREFUSED') rmSync(address, { force: true });
      if (codeOf(error) === 'ECONNREFUSED' || codeOf(error) === 'ENOENT')
        rmSync(join(this.paths.live, session), { force: true });
      return;
    }

    const statusChanged = (status: InstanceStatus) => {
      if (socket.destroyed) return;
      this.#handles.set(session, { status, stop, restart, reconfigure });
      this.onChange();
    };
    const rpc = createBirpc<Callee, ControlEvents>({ statusChanged }, overChannel(socketChannel(socket)));
    const remote = caller<Required<InstanceActions> & { status(): Promise<InstanceStatus> }>(rpc);
    // A tap exits with its server, so the socket closing is as good as an answer.
    const stop = () => Promise.race([remote.stop(), closed]);
    const reconfigure = () => Promise.race([remote.reconfigure(), closed]);
    const restart: InstanceHandle['restart'] = (variables) =>
      Promise.race([
        remote.restart(variables),
        closed.then(() =>
          Promise.reject(new DeckError('restart-failed', 'The instance ended during the restart')),
        ),
      ]);
    await Promise.race([remote.status().then(statusChanged), closed]);
  }
}

/** The sessions whose supervisors answer. */
export async function liveSessions(paths: DataPaths): Promise<Set<string>> {
  const remote = new RemoteInstances(paths);
  await remote.discover();
  const live = new Set(remote.all.map(({ status }) => status.session));
  remote.close();
  return live;
}
