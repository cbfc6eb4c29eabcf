import type { ChildProcess, IOType, SpawnOptions } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import crossSpawn from 'cross-spawn';
import { inheritedDescriptors } from './descriptors';

type Stdio = IOType | number;

/** Starts any child of ours. It gets /dev/null in place of every server's terminal, and of whatever else it would inherit. */
export function spawnChild(
  command: string,
  args: string[],
  options: Omit<SpawnOptions, 'stdio'> & { stdio: [Stdio, Stdio, Stdio, ...Stdio[]] },
): ChildProcess {
  const inherited = inheritedDescriptors();
  const nothing = inherited.size > 0 ? openSync('/dev/null', 'r') : undefined;
  const stdio = Array.from(
    { length: Math.max(options.stdio.length - 1, ...inherited) + 1 },
    (_, fd) => options.stdio[fd] ?? (inherited.has(fd) ? nothing : 'ignore'),
  );
  try {
    return crossSpawn(command, args, { windowsHide: true, ...options, stdio });
  } finally {
    if (nothing !== undefined) closeSync(nothing);
  }
}

/** What a short helper program prints, or as much as it has printed when time runs out. */
export function outputOf(
  command: string,
  args: string[],
  timeoutMs: number,
  env = process.env,
): Promise<string> {
  return new Promise((resolve, reject) => {
    // In a session of its own an interactive shell cannot take over the user's terminal.
    const child = spawnChild(command, args, {
      env,
      detached: process.platform !== 'win32',
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const chunks: Buffer[] = [];
    const finish = () => {
      clearTimeout(timer);
      child.stdout?.destroy();
      resolve(Buffer.concat(chunks).toString());
    };
    const timer = setTimeout(() => {
      if (child.exitCode === null && child.pid)
        signalProcess(process.platform === 'win32' ? child.pid : -child.pid, 'SIGKILL');
      finish();
    }, timeoutMs);
    child.stdout?.on('data', (chunk: Buffer) => chunks.push(chunk));
    child.on('error', reject).on('close', finish);
  });
}

/** Signals a process, or with a negative id a group. False if there was none to signal. */
export function signalProcess(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, signal);
  } catch {
    return false;
  }
}
