import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../../shared/common/errors';
import { appArchive } from '../../../core/os/app-location';
import { inheritedEnvironment } from '../../../core/os/environment';
import { builtFile } from '../../../core/os/paths';
import { printError } from '../../common/output';

/** An Electron that fails this soon never showed a window. */
const START_MS = 5000;
const DOWNLOAD_NOTICE_MS = 3000;
const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** The `electron` package downloads its binary on first use. Asked directly, it would print a stack trace on failure. */
async function electronBinary(): Promise<string | undefined> {
  if (process.env.MCPDECK_ELECTRON) return process.env.MCPDECK_ELECTRON;
  const notice = setTimeout(() => printError('Downloading Electron…'), DOWNLOAD_NOTICE_MS);
  try {
    const folder = dirname(createRequire(__filename).resolve('electron/package.json'));
    const pathFile = join(folder, 'path.txt');
    if (!existsSync(pathFile)) {
      await once(
        spawn(process.execPath, [join(folder, 'install.js')], {
          stdio: 'ignore',
          timeout: DOWNLOAD_TIMEOUT_MS,
        }),
        'exit',
      );
    }
    return join(folder, 'dist', readFileSync(pathFile, 'utf8'));
  } catch {
    return undefined;
  } finally {
    clearTimeout(notice);
  }
}

/** Runs the app until it quits and gives its exit status, or says why there can be no window. */
export async function openWindow(args: string[]): Promise<number | string> {
  if (!hasDisplay()) return 'There is no display';
  const isPackaged = appArchive() !== undefined;
  const binary = isPackaged ? process.execPath : await electronBinary();
  if (!binary) return "Electron's binary could not be downloaded";

  // Chromium refuses to start as root with its sandbox on.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const script = isPackaged ? [] : [builtFile('main.cjs'), `--node=${process.execPath}`];
  const app = spawn(binary, [...script, ...sandbox, ...args], {
    env: inheritedEnvironment(),
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  const startedAt = Date.now();
  let stderr = '';
  let wasAskedToQuit = false;
  app.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-4000)));
  const quit = () => (wasAskedToQuit = app.kill('SIGTERM'));
  process.on('SIGINT', quit).on('SIGTERM', quit);
  try {
    const [code] = (await once(app, 'exit')) as [number | null];
    if (code === 0 || wasAskedToQuit) return 0;
    const lines = stderr.trim().split('\n');
    if (Date.now() - startedAt < START_MS)
      return `Electron did not start (${lines.find((line) => /FATAL|error while|Missing X/.test(line)) ?? lines.at(-1)})`;
    printError(`The app ended unexpectedly.\n${stderr}`);
    return 2;
  } catch (error) {
    return `Electron did not start (${messageOf(error)})`;
  } finally {
    app.stderr.destroy();
    process.off('SIGINT', quit).off('SIGTERM', quit);
  }
}
