import { dirname, join } from 'node:path';
import { builtFile } from './paths';

/** The archive that holds the packaged app's code. Nothing in a checkout or an npm install. */
export function appArchive(): string | undefined {
  const folder = dirname(dirname(builtFile('cli.cjs')));
  return folder.endsWith('.asar') ? folder : undefined;
}

/** What a link to the CLI points at: in the packaged app, a script that runs the app's own binary as Node. */
export function cliFile(): string {
  const archive = appArchive();
  if (!archive) return builtFile('cli.cjs');
  return join(dirname(archive), 'bin', process.platform === 'win32' ? 'mcpdeck.cmd' : 'mcpdeck');
}

/** The words that start the CLI, in a terminal or in a client's config. */
export function cliWords(runtime = process.execPath): string[] {
  if (!appArchive())
    return [process.versions.electron && runtime === process.execPath ? 'node' : runtime, cliFile()];
  // Clients cannot start a .cmd file themselves.
  return process.platform === 'win32' ? ['cmd.exe', '/d', '/c', 'call', cliFile()] : [cliFile()];
}
