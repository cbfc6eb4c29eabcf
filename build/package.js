import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { environmentWith, newerNode } from './newer-node.js';
import { ROOT, run, whenChanged } from './project.js';
import { ensureSystemPackages } from './system-packages.js';
import { findElectron } from './test-environment.js';

const NOT_FOR_RELEASE = "Not for release: this build runs on a third party's copy of Electron 33.2.1.\n";

/**
 * Forge takes Electron as a zip named for the version in package.json. Made from the test runtime, the
 * result is really Electron 33.2.1, and is for tests only.
 * @param {string} runtime the test runtime's folder
 */
function zipTestRuntime(runtime) {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'node_modules/electron/package.json'), 'utf8'));
  const folder = join(ROOT, '.cache/electron-zip');
  const zip = join(folder, `electron-v${version}-linux-x64.zip`);
  if (existsSync(zip)) return folder;
  const copy = join(folder, 'copy');
  mkdirSync(folder, { recursive: true });
  cpSync(runtime, copy, { recursive: true, filter: (path) => path !== join(runtime, 'resources/app') });
  writeFileSync(join(copy, 'version'), '33.2.1');
  writeFileSync(join(copy, 'LICENSE'), NOT_FOR_RELEASE);
  run('zip', ['-q', '-r', '-0', zip, '.'], { cwd: copy });
  rmSync(copy, { recursive: true });
  return folder;
}

/**
 * Makes this system's installers in out/make/. Forge is installed from build/forge/ into a folder of its own.
 * @param {string[]} args
 */
export async function make(args) {
  const node = newerNode();
  if (!node)
    throw new Error('Forge needs Node 22 or later. Use one, or install micromamba so that it can be fetched');
  ensureSystemPackages(['packaging']);
  const electron = dirname((await findElectron()) ?? '');
  const env = {
    ...environmentWith(node),
    MCPDECK_TEST_RUNTIME_ZIPS: electron.startsWith(join(ROOT, '.cache'))
      ? zipTestRuntime(electron)
      : undefined,
  };
  const tools = join(ROOT, '.cache/forge');
  await whenChanged('.cache/forge/.installed', ['build/forge'], () => {
    cpSync(join(ROOT, 'build/forge'), tools, { recursive: true });
    run('npm', ['ci', '--prefix', '.', '--loglevel=error'], { cwd: tools, env });
  });
  rmSync(join(ROOT, 'out/make'), { recursive: true, force: true });
  run(node, [join(tools, 'node_modules/@electron-forge/cli/dist/electron-forge.js'), 'make', ...args], {
    env,
  });
}
