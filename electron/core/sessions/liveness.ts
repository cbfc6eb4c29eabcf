import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../os/attempt';
import { socketFolder } from '../os/control-socket';
import { journalFile, type DataPaths } from '../os/paths';
import { signalProcess } from '../os/spawn';
import { procLink } from '../processes/linux-stdin';
import { readProcessTable } from '../processes/table';
import { namesIn } from './files';

// A killed supervisor leaves its marker behind, and its PID may be used again. So a marker proves nothing.

const IS_LINUX = process.platform === 'linux';
/** A process's start is known only to the second, and the clock may have been corrected since. */
const CLOCK_SLACK_MS = 5000;

function markedPid(paths: DataPaths, session: string): number | undefined {
  const pid = attempt(() => parseInt(readFileSync(join(paths.live, session), 'utf8'))) ?? 0;
  return pid > 0 ? pid : undefined;
}

/**
 * Each control socket's session, with the name that a descriptor of it has. Linux lists a socket for as long
 * as a process listens on it, even if that process is suspended or the socket's file has been removed.
 */
function listeningSockets(): Map<string, string> {
  const table = attempt(() => readFileSync('/proc/net/unix', 'utf8')) ?? '';
  const folder = socketFolder(process.getuid?.() ?? 0);
  const listening = new RegExp(String.raw` 00010000 0001 01 +(\d+) ${folder}/(.+)$`, 'gm');
  return new Map(
    Array.from(table.matchAll(listening), ([, inode, session = '']) => [session, `socket:[${inode}]`]),
  );
}

/** Whether the marked process has the session's journal or `socket` open. Elsewhere than Linux, whether it exists. */
function isMarkedProcessAtWork(paths: DataPaths, session: string, socket?: string): boolean {
  const pid = markedPid(paths, session);
  if (pid === undefined) return false;
  if (!IS_LINUX) return signalProcess(pid, 0);
  const journal = attempt(() => realpathSync(journalFile(paths, session)));
  return (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).some((fd) => {
    const target = procLink(`${pid}/fd/${fd}`);
    return target !== undefined && (target === journal || target === socket);
  });
}

/**
 * The sessions that a process is recording. It asks no supervisor, so it holds for a suspended one too. On macOS and
 * Windows it takes a reused PID for live, until `hasSupervisor` has looked closer and the marker is removed.
 */
export function liveSessions(paths: DataPaths): Set<string> {
  const listening = IS_LINUX ? listeningSockets() : new Map<string, string>();
  const marked = namesIn(paths.live).filter((id) => !listening.has(id) && isMarkedProcessAtWork(paths, id));
  return new Set([...listening.keys(), ...marked]);
}

/** The marked PID, if it still belongs to the process that wrote the marker. */
async function supervisorPid(paths: DataPaths, session: string): Promise<number | undefined> {
  const pid = markedPid(paths, session);
  const socket = IS_LINUX ? listeningSockets().get(session) : undefined;
  if (pid === undefined || !isMarkedProcessAtWork(paths, session, socket)) return undefined;
  if (IS_LINUX) return pid;
  const markedAt = attempt(() => statSync(join(paths.live, session)).mtimeMs) ?? 0;
  const startedAt = (await readProcessTable()).byPid.get(pid)?.startedAt ?? Infinity;
  return startedAt <= markedAt + CLOCK_SLACK_MS ? pid : undefined;
}

export async function hasSupervisor(paths: DataPaths, session: string): Promise<boolean> {
  return IS_LINUX ? liveSessions(paths).has(session) : (await supervisorPid(paths, session)) !== undefined;
}

export async function signalSupervisor(
  paths: DataPaths,
  session: string,
  signal: NodeJS.Signals,
): Promise<void> {
  const pid = await supervisorPid(paths, session);
  if (pid !== undefined) signalProcess(pid, signal);
}
