import { createBirpc } from 'birpc';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import { caller, overChannel, type Callee } from '../../../shared/common/rpc';
import type { InstanceStatus } from '../../../shared/session/lifecycle';
import { attempt } from '../os/attempt';
import { controlAddress, LISTEN_AGAIN_SIGNAL, socketChannel } from '../os/control-socket';
import { logged } from '../os/error-log';
import type { DataPaths } from '../os/paths';
import { settlesWithin, sleep } from '../os/timing';
import { namesIn } from '../sessions/files';
import { hasSupervisor, signalSupervisor } from '../sessions/liveness';
import type { ControlEvents, InstanceActions, InstanceHandle } from './server';

/** A supervisor answers at once unless it is suspended, and then it must not hold up the others. */
const STATUS_TIMEOUT_MS = 2000;
/** While a supervisor has no socket, the wait before each try doubles from the first to the last. */
const FIRST_RETRY_MS = 10;
const LAST_RETRY_MS = 1000;

/** The instances that other processes supervise, each over its control socket. */
export class RemoteInstances {
  /** Each session that is being followed, with its connection once there is one. */
  readonly #sockets = new Map<string, Socket | undefined>();
  readonly #handles = new Map<string, InstanceHandle>();
  #closed = false;

  constructor(
    readonly paths: DataPaths,
    readonly onChange: () => void = () => {},
  ) {}

  get all(): InstanceHandle[] {
    return [...this.#handles.values()];
  }

  /** Connects to those that have appeared since the last call. */
  async discover(isLocal: (id: string) => boolean = () => false): Promise<void> {
    const unseen = namesIn(this.paths.live).filter((id) => !this.#sockets.has(id) && !isLocal(id));
    await Promise.allSettled(unseen.map((id) => this.#follow(id)));
  }

  close(): void {
    this.#closed = true;
    for (const socket of this.#sockets.values()) socket?.destroy();
  }

  /** Until its supervisor answers, an instance is listed as its recording shows it. */
  async #follow(session: string): Promise<void> {
    this.#sockets.set(session, undefined);
    const answered = this.#connect(session).then(() => this.#handles.get(session));
    if (await settlesWithin(answered, STATUS_TIMEOUT_MS)) return;
    const { unansweredInstance } = await import('./unanswered');
    const handle = await unansweredInstance(this.paths, session, answered);
    if (!handle || !this.#sockets.has(session) || this.#handles.has(session)) return;
    this.#handles.set(session, handle);
    this.onChange();
  }

  #forget(session: string): void {
    this.#sockets.delete(session);
    if (this.#handles.delete(session)) this.onChange();
  }

  /** Nothing, if its supervisor has ended. */
  async #openSocket(session: string): Promise<Socket | undefined> {
    for (let wait = FIRST_RETRY_MS; !this.#closed; wait = Math.min(2 * wait, LAST_RETRY_MS)) {
      const address = attempt(() => controlAddress(session));
      const socket = address === undefined ? undefined : connect(address).on('error', () => {});
      if (socket && (await once(socket, 'connect').catch(() => false))) return socket;
      if (!(await hasSupervisor(this.paths, session))) {
        for (const leftover of [address, join(this.paths.live, session)])
          if (leftover) attempt(() => rmSync(leftover, { force: true }));
        break;
      }
      await signalSupervisor(this.paths, session, LISTEN_AGAIN_SIGNAL);
      await sleep(wait);
    }
    return undefined;
  }

  /** Resolves once its supervisor has answered or ended. */
  async #connect(session: string): Promise<void> {
    const socket = await this.#openSocket(session).catch(logged('Opening a control socket'));
    if (!socket || this.#closed) {
      socket?.destroy();
      return this.#forget(session);
    }
    this.#sockets.set(session, socket);
    const closed = new Promise<void>((resolve) => socket.once('close', () => resolve(this.#forget(session))));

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
