import { groupBy } from '../../../shared/common/group-by';
import { linux } from './linux';
import { macos } from './macos';
import { windows } from './windows';

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Its process group. Windows has none, so there each process is its own. */
  group: number;
  name: string;
  cpuSeconds: number;
  memoryBytes: number;
  startedAt: number;
  /** The start time in the system's own terms: unlike `startedAt`, the same at every reading. */
  startKey: number;
}

export interface ProcessDetails {
  argv: string[];
  executable?: string;
  cwd?: string;
}

/** How one system tells of its processes. Details cost more than the list, so they are asked for sparingly. */
export interface ProcessSource {
  list(): Promise<ProcessInfo[]>;
  /** Where this can be told cheaply, whether stdin is a pipe or socket, as a stdio server's is. */
  mayBeServer?(pid: number): boolean;
  details(pids: number[]): Promise<Map<number, ProcessDetails>>;
  /** Whether anything among `others` still holds the other end of each one's stdin. */
  stdinOf(pids: number[], others: ProcessTable): Promise<Map<number, StdinFacts>>;
}

export interface StdinFacts {
  state: 'held' | 'abandoned' | 'not-a-pipe' | 'unknown';
  cwd?: string;
}

export const processSource =
  process.platform === 'linux' ? linux : process.platform === 'win32' ? windows : macos;

export interface ProcessTable {
  byPid: Map<number, ProcessInfo>;
  byParent: Map<number, ProcessInfo[]>;
  byGroup: Map<number, ProcessInfo[]>;
}

export function tableOf(processes: ProcessInfo[]): ProcessTable {
  return {
    byPid: new Map(processes.map((info) => [info.pid, info])),
    byParent: groupBy(processes, ({ parent }) => parent),
    byGroup: groupBy(processes, ({ group }) => group),
  };
}

let reading: Promise<ProcessTable> | undefined;

/** Every process but zombies. Callers at the same moment share one reading. */
export function readProcessTable(): Promise<ProcessTable> {
  return (reading ??= processSource
    .list()
    .then(tableOf)
    .finally(() => (reading = undefined)));
}

/** Without the console host that Windows gives a process. */
export function childrenOf(table: ProcessTable, { pid }: ProcessInfo): ProcessInfo[] {
  return table.byParent.get(pid)?.filter(({ name }) => name !== 'conhost.exe') ?? [];
}

/** The given processes and all below them, parents first. */
export function descendantsOf(table: ProcessTable, roots: number[]): ProcessInfo[] {
  const found = new Set(roots.flatMap((pid) => table.byPid.get(pid) ?? []));
  for (const { pid } of found) table.byParent.get(pid)?.forEach((child) => found.add(child));
  return [...found];
}

/** A process's parent, that one's parent and so on. */
export function ancestorsOf(table: ProcessTable, info: ProcessInfo): ProcessInfo[] {
  const chain = new Set([info]);
  for (const { parent } of chain) chain.add(table.byPid.get(parent) ?? info);
  return [...chain].slice(1);
}
