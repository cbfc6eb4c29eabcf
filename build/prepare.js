import { lstatSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBundled, ROOT, run } from './project.js';

// npm runs this after installing a checkout's dependencies, before packing, and for an install from a git URL.

/**
 * To build from a git URL, npm runs `npm install` in a temporary clone, and wrongly passes `--global` on to it.
 * That installs no dependencies. It moves the real install aside, and links to the clone in its place.
 */
function mendGlobalGitInstall() {
  const modules = run('npm', ['root', '--global'], { stdio: ['ignore', 'pipe', 'inherit'] }).trim();
  const installed = join(modules, 'mcpdeck');
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || realpathSync(installed) !== realpathSync(ROOT)) return;
  rmSync(installed);
  const movedAside = readdirSync(modules).find((name) => name.startsWith('.mcpdeck-'));
  if (movedAside) renameSync(join(modules, movedAside), installed);
  run('npm', ['ci', '--global=false', '--prefix=.', '--include=dev', '--ignore-scripts']);
}

if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') mendGlobalGitInstall();
await ensureBundled();
