import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ROOT, run } from './project.js';

/** Node 22 or later: ours if it is, else conda-forge's if micromamba is there to fetch it. */
export function newerNode() {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const prefix = join(ROOT, '.cache/node24');
  if (!existsSync(prefix))
    spawnSync('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', 'nodejs=24'], {
      stdio: 'inherit',
    });
  return existsSync(join(prefix, 'bin/node')) ? join(prefix, 'bin/node') : undefined;
}

/** @param {string} node */
export function environmentWith(node) {
  return { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
}

/**
 * Installs a tool that needs that Node into a folder of its own, and gives the path of its command.
 * @param {string} node
 * @param {string} npmPackage
 * @param {string} command
 */
export function installTool(node, npmPackage, command) {
  const prefix = join(ROOT, '.cache', command);
  const bin = join(prefix, 'node_modules/.bin', command);
  const env = environmentWith(node);
  if (!existsSync(bin))
    run('npm', ['install', '--prefix', prefix, '--ignore-scripts', '--loglevel=error', npmPackage], { env });
  return bin;
}
