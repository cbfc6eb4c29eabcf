import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
} from 'node:fs';
import { attempt } from '../os/attempt';
import { procLink } from '../processes/linux-stdin';
import { descendantsOf, readProcessTable, type ProcessInfo } from '../processes/table';
import type { SupervisedRun } from '../supervisor/supervisor';

const DELETED = ' (deleted)';
/** A file's times come from a clock that may be a tick behind. */
const CLOCK_TICK_MS = 10;

interface OpenFile {
  /** What the descriptor leads to: a path, or a name such as `socket:[12]`. */
  target: string;
  pid: number;
  fd: string;
}

/** A file that a run has open for writing, and that was replaced or deleted `since` some time. */
export interface LostFile {
  path: string;
  /** Where it can still be opened, while the run lives. */
  link: string;
  since: number;
}

const readProc = (path: string) => attempt(() => readFileSync(`/proc/${path}`, 'latin1')) ?? '';
const detailsOf = ({ pid, fd }: OpenFile) => readProc(`${pid}/fdinfo/${fd}`);

/** Only Linux tells what a process has open, so elsewhere nothing in this file finds anything. */
async function processesOf(run: SupervisedRun): Promise<ProcessInfo[]> {
  if (process.platform !== 'linux' || !run.process || run.run.hasExited) return [];
  return descendantsOf(await readProcessTable(), [run.process.pid]);
}

function openFilesOf(processes: ProcessInfo[]): OpenFile[] {
  return processes.flatMap(({ pid }) =>
    (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) => ({
      target: procLink(`${pid}/fd/${fd}`) ?? '',
      pid,
      fd,
    })),
  );
}

/** Whether a port is known to be held by something other than this run. */
export async function isHeldByAnother(port: number, run: SupervisedRun): Promise<boolean> {
  const listening = new RegExp(
    String.raw`^ *\d+: \w+:${port.toString(16).toUpperCase().padStart(4, '0')} \S+ 0A(?: +\S+){5} +(\d+)`,
    'gm',
  );
  const tables = readProc('net/tcp') + readProc('net/tcp6');
  const sockets = Array.from(tables.matchAll(listening), ([, inode]) => `socket:[${inode}]`);
  const processes = await processesOf(run);
  // A container's port is held by its engine on the server's behalf.
  if (sockets.length === 0 || processes.some(({ name }) => /^(docker|podman)$/.test(name))) return false;
  return !openFilesOf(processes).some(({ target }) => sockets.includes(target));
}

/** The files on which a run holds an exclusive lock. `id` is the device and inode, as /proc/locks gives them. */
export async function locksHeldBy(run: SupervisedRun): Promise<{ path: string; id: string }[]> {
  return openFilesOf(await processesOf(run)).flatMap((file) => {
    const id = /^lock:.* WRITE +\S+ (\S+)/m.exec(detailsOf(file))?.[1];
    return id ? { path: file.target, id } : [];
  });
}

/** The path of a file that `holder` has locked, and for which `waiter` is blocked. */
export async function lockAwaitedBy(
  waiter: SupervisedRun,
  holder: SupervisedRun,
): Promise<string | undefined> {
  const waits = [...readProc('locks').matchAll(/-> .* (?:READ|WRITE) +(\S+) (\S+)/g)];
  if (waits.length === 0) return undefined;
  // A lock that belongs to an open file, and not to a process, is listed with the PID -1.
  const pids = [-1, ...(await processesOf(waiter)).map(({ pid }) => pid)];
  const awaited = waits.flatMap(([, pid, id]) => (pids.includes(Number(pid)) ? id : []));
  return (await locksHeldBy(holder)).find(({ id }) => awaited.includes(id))?.path;
}

export async function fileLostBy(run: SupervisedRun, since: number): Promise<LostFile | undefined> {
  for (const file of openFilesOf(await processesOf(run))) {
    if (!file.target.endsWith(DELETED)) continue;
    const path = file.target.slice(0, -DELETED.length);
    const link = `/proc/${file.pid}/fd/${file.fd}`;
    const flags = parseInt(/^flags:\s+(\d+)/m.exec(detailsOf(file))?.[1] ?? '0', 8);
    const stats = attempt(() => statSync(link));
    if (!(flags & (constants.O_WRONLY | constants.O_RDWR)) || !stats?.isFile()) continue;
    // Losing its name changes a file's ctime alone. A temporary file that is in use has both times changed.
    const wasDeleted = stats.ctimeMs > stats.mtimeMs && stats.birthtimeMs < since;
    if (stats.ctimeMs >= since - CLOCK_TICK_MS && (wasDeleted || existsSync(path)))
      return { path, link, since };
  }
  return undefined;
}

/** Keeps the file open past its run's exit. The function that this gives closes it, and says whether it was written to. */
export function watchForWrites({ link, since }: LostFile): () => boolean {
  const fd = attempt(() => openSync(link, 'r'));
  return () => {
    if (fd === undefined) return false;
    const { mtimeMs } = fstatSync(fd);
    closeSync(fd);
    return mtimeMs > since;
  };
}
