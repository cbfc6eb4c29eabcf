import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { installLauncher, launcherFile } from '../../discovery/edits/launcher';
import { thisMachine } from '../../os/machine';
import { dataPaths } from '../../os/paths';
import { commandStatus, installCommand, removeCommand } from './command';

function shortcuts(action: 'create' | 'remove'): void {
  spawnSync(resolve(process.execPath, '../../Update.exe'), [
    `--${action}Shortcut=${basename(process.execPath)}`,
  ]);
}

/** Each version gets a folder of its own, so whatever names the last one is written again. */
function afterInstall(): void {
  shortcuts('create');
  const paths = dataPaths();
  const machine = thisMachine();
  if (commandStatus().installed) installCommand();
  if (existsSync(launcherFile(paths, machine))) installLauncher(paths, machine, process.execPath);
}

/** Squirrel, the Windows installer, starts the app with one of these and waits for it to exit. */
export const SQUIRREL_EVENTS = new Map<string | undefined, () => void>([
  ['--squirrel-install', afterInstall],
  ['--squirrel-updated', afterInstall],
  ['--squirrel-obsolete', () => {}],
  [
    '--squirrel-uninstall',
    () => {
      shortcuts('remove');
      removeCommand();
    },
  ],
]);
