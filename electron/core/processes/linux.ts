import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { uptime } from 'node:os';
import { attempt } from '../os/attempt';
import { procLink, stdinStates } from './linux-stdin';
import type { ProcessInfo, ProcessSource } from './table';

/** USER_HZ, which is 100 on every architecture that Electron runs on. */
const TICKS_PER_SECOND = 100;

let pageBytes: number | undefined;

/** Node has no call for the page size, but the kernel reports our own size in both units. */
function readPageBytes(): number {
  const kilobytes = Number(/^VmSize:\s+(\d+)/m.exec(readFileSync('/proc/self/status', 'latin1'))?.[1]);
  const pages = parseInt(readFileSync('/proc/self/statm', 'latin1'));
  return 2 ** Math.round(Math.log2((kilobytes * 1024) / pages));
}

/** One /proc/PID/stat, as proc_pid_stat(5) lays it out. The name may hold spaces and brackets. */
export function parseStat(stat: string, bytesPerPage: number, bootedAt: number): ProcessInfo | undefined {
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ', 22);
  const field = (number: number) => Number(fields[number - 3]);
  if (fields[0] === 'Z' || fields[0] === 'X') return undefined;
  return {
    pid: parseInt(stat),
    parent: field(4),
    group: field(5),
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    cpuSeconds: (field(14) + field(15)) / TICKS_PER_SECOND,
    memoryBytes: field(24) * bytesPerPage,
    startKey: field(22),
    startedAt: bootedAt + (field(22) * 1000) / TICKS_PER_SECOND,
  };
}

function readProcesses(): ProcessInfo[] {
  const bytesPerPage = (pageBytes ??= readPageBytes());
  const bootedAt = Date.now() - uptime() * 1000;
  const buffer = Buffer.allocUnsafe(1024);
  return readdirSync('/proc').flatMap((entry) => {
    if (!/^\d/.test(entry)) return [];
    let fd: number | undefined;
    try {
      fd = openSync(`/proc/${entry}/stat`, 'r');
      return parseStat(buffer.toString('utf8', 0, readSync(fd, buffer)), bytesPerPage, bootedAt) ?? [];
    } catch {
      // It exited since the listing.
      return [];
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  });
}

export const linux: ProcessSource = {
  list: () => Promise.resolve(readProcesses()),
  mayBeServer: (pid) => /^(pipe|socket):/.test(procLink(`${pid}/fd/0`) ?? ''),
  details(pids) {
    const detailsOf = (pid: number) => ({
      argv: (attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')) ?? '')
        .replace(/\0+$/, '')
        .split('\0'),
      executable: procLink(`${pid}/exe`)?.replace(/ \(deleted\)$/, ''),
      cwd: procLink(`${pid}/cwd`),
    });
    return Promise.resolve(new Map(pids.map((pid) => [pid, detailsOf(pid)])));
  },
  stdinOf: (pids, others) => Promise.resolve(stdinStates(pids, others)),
};
