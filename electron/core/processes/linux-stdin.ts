import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { attempt } from '../os/attempt';
import type { ProcessTable, StdinFacts } from './table';

type State = StdinFacts['state'];

export const procLink = (path: string) => attempt(() => readlinkSync(`/proc/${path}`));

/** The inode of a connected Unix socket has three references, and two once its peer has been closed. */
export function socketState(sockets: string, inode: string): State {
  const references = new RegExp(String.raw`^\w+: (\w+) \w+ \w+ 0001 03 +${inode}\b`, 'm').exec(sockets)?.[1];
  if (references === undefined) return 'unknown';
  return parseInt(references, 16) > 2 ? 'held' : 'abandoned';
}

/** The pipes that a process can write to, each with its descriptor's path. Nothing, if that is not ours to see. */
function writeEndsOf(pid: number): Map<string, string> | undefined {
  if (procLink(`${pid}/cwd`) === undefined) return undefined;
  const ends = new Map<string, string>();
  for (const fd of attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
    const path = `${pid}/fd/${fd}`;
    const target = procLink(path);
    if (target?.startsWith('pipe:') && attempt(() => lstatSync(`/proc/${path}`).mode & 0o200))
      ends.set(target, path);
  }
  return ends;
}

/** Where each pipe's write end was last found, to save a search. `null`: it has none, and never will again. */
let lastWriters = new Map<string, string | null>();

/** Whether anything still holds the other end of each process's stdin. */
export function stdinStates(pids: number[], { byPid }: ProcessTable): Map<number, StdinFacts> {
  const earlier = lastWriters;
  lastWriters = new Map();
  const writeEnds = new Map<number, Map<string, string> | undefined>();
  const socketsByNetwork = new Map<string | undefined, string>();

  function endsOf(pid: number) {
    if (!writeEnds.has(pid)) writeEnds.set(pid, writeEndsOf(pid));
    return writeEnds.get(pid);
  }

  function findWriter(pid: number, pipe: string): string | null | undefined {
    const last = earlier.get(pipe);
    if (last === null || (last !== undefined && procLink(last) === pipe)) return last;
    for (let info = byPid.get(pid); info; info = byPid.get(info.parent)) {
      const ends = endsOf(info.pid);
      if (ends?.has(pipe)) return ends.get(pipe);
      // Some clients make themselves unreadable. Init adopts orphans, but starts no stdio server.
      if (!ends && info.pid !== 1 && info.name !== 'systemd') return undefined;
    }
    // The rest of a pipeline was started at about the same time.
    const nearestFirst = [...byPid.keys()].sort((a, b) => Math.abs(a - pid) - Math.abs(b - pid));
    return endsOf(nearestFirst.find((other) => endsOf(other)?.has(pipe)) ?? pid)?.get(pipe) ?? null;
  }

  function stateOf(pid: number): State {
    const [stdin, kind, inode = ''] = /^(pipe|socket):\[(\d+)\]$/.exec(procLink(`${pid}/fd/0`) ?? '') ?? [];
    if (!stdin) return 'not-a-pipe';
    if (kind === 'pipe') {
      const writer = findWriter(pid, stdin);
      if (writer === undefined) return 'unknown';
      lastWriters.set(stdin, writer);
      return writer === null ? 'abandoned' : 'held';
    }
    const network = procLink(`${pid}/ns/net`);
    const sockets =
      socketsByNetwork.get(network) ?? attempt(() => readFileSync(`/proc/${pid}/net/unix`, 'latin1')) ?? '';
    socketsByNetwork.set(network, sockets);
    return socketState(sockets, inode);
  }

  return new Map(pids.map((pid) => [pid, { state: stateOf(pid) }]));
}
