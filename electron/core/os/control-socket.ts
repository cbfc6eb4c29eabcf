import { lstatSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Channel } from '../../../shared/common/rpc';
import { eachLine } from './lines';
import { makePrivateFolder } from './paths';

/** Far more than any status or call. */
const MAX_LINE_BYTES = 4 * 2 ** 20;

/**
 * Asks a supervisor to listen again, once its socket has been removed. A process that does not handle this
 * signal ignores it, and waiting for it costs an idle tap nothing.
 */
export const LISTEN_AGAIN_SIGNAL = 'SIGURG';

export const socketFolder = (uid: number) => `/tmp/mcpdeck-${uid}`;

/**
 * Where a session's control socket is. Not under TMPDIR or XDG_RUNTIME_DIR: clients pass servers
 * little of the environment, and the tap and the app must agree. It must also be short.
 */
export function controlAddress(session: string): string {
  const uid = process.getuid?.();
  if (uid === undefined) return `\\\\.\\pipe\\mcpdeck-${session}`;

  const folder = socketFolder(uid);
  makePrivateFolder(folder);
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid || (stats.mode & 0o077) !== 0) {
    throw new Error(`${folder} is not a folder that only you can open`);
  }
  return `${folder}/${session}`;
}

export function socketChannel(socket: Socket): Channel {
  return {
    post: (text) => socket.write(`${text}\n`),
    on: (listener) => socket.on('data', eachLine(listener, MAX_LINE_BYTES)),
  };
}
