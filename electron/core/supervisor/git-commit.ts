import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { programOf } from '../../../shared/processes/program';
import type { Launch } from '../../../shared/session/journal';
import { attempt } from '../os/attempt';

const read = (...path: string[]) => attempt(() => readFileSync(resolve(...path), 'utf8').trim());

/** The commit checked out where a server's own code lives. Read from the files, since starting git would cost more than the tap. */
export function commitOf({ command, args, cwd }: Launch): string | undefined {
  const { kind, subject } = programOf([command, ...args]);
  const isLocal =
    kind === 'script' || kind === 'module' || kind === 'task' || (kind === 'binary' && /[\\/]/.test(subject));
  const option = args.findIndex((arg) => /^--(directory|project|prefix)$/.test(arg));
  const start = resolve(
    cwd,
    option === -1 ? '' : (args[option + 1] ?? ''),
    kind === 'script' || kind === 'binary' ? dirname(subject) : '',
  );
  if (!isLocal || /[\\/](node_modules|site-packages)([\\/]|$)/.test(start)) return undefined;

  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    const stats = attempt(() => statSync(join(folder, '.git')));
    if (!stats) continue;
    // In a worktree or submodule it is a file that points to the real folder.
    const git = stats.isFile()
      ? resolve(folder, read(folder, '.git')?.replace('gitdir: ', '') ?? '')
      : join(folder, '.git');
    const common = resolve(git, read(git, 'commondir') ?? '');
    const head = read(git, 'HEAD') ?? '';
    const ref = /^ref: (refs\/.+)/.exec(head)?.[1];
    const commit = ref
      ? (read(common, ref) ??
        read(common, 'packed-refs')
          ?.split('\n')
          .find((line) => line.endsWith(` ${ref}`)))
      : head;
    return /^[\da-f]{40,64}/.exec(commit ?? '')?.[0];
  }
  return undefined;
}
