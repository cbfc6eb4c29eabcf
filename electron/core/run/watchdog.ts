import type { Socket } from 'node:net';
import { spawnChild } from '../os/spawn';

/**
 * Each line is the whole list of process groups. The pipe ends when we do, however we die. It runs in the
 * background of a shell that exits, because some clients kill every descendant of the process they started.
 */
const SCRIPT = `(while read -r line; do groups=$line; done <&3
[ -n "$groups" ] && kill -s TERM -- $groups
[ -n "$groups" ] && sleep 1 && kill -s KILL -- $groups) &`;

const guarded = new Map<object, number[]>();
let pipe: Socket | undefined;

function startWatchdog(): Socket | undefined {
  const child = spawnChild('/bin/sh', ['-c', SCRIPT, 'mcpdeck-watchdog', String(process.pid)], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const forget = () => (pipe = undefined);
  child.on('error', forget).unref();
  return (child.stdio[3] as Socket | undefined)?.on('error', forget).on('close', forget).unref();
}

/**
 * Has `groups` ended if this process dies first. On Windows there is nothing to do: libuv puts each
 * child in a job object that ends with us.
 */
export function guardGroups(owner: object, groups: number[]): void {
  if (process.platform === 'win32') return;
  if (groups.length > 0) guarded.set(owner, groups);
  else guarded.delete(owner);
  if (guarded.size > 0) pipe ??= startWatchdog();
  pipe?.write(`${[...guarded.values()].flatMap((ids) => ids.map((id) => -id)).join(' ')}\n`);
}
