import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { programEndings } from '../../../shared/doctor/config/paths';
import { baseName } from '../../../shared/processes/program';
import { attempt } from '../os/attempt';
import { outputOf } from '../os/spawn';
import type { CommandSpec } from '../run/spec';
import { readBytes } from '../sessions/journal-reader';

const RUNTIMES = /\b(?:node|python[\d.]*|deno|bun|java|dotnet|ruby|php)\b/g;
const SCRIPT_BYTES = 4096;
const VERSION_TIMEOUT_MS = 3000;

/** Windows spells it `Path`. */
export function pathName({ env }: CommandSpec): string {
  const spelt = process.platform === 'win32' && Object.keys(env).findLast((name) => /^path$/i.test(name));
  return spelt || 'PATH';
}

export function foldersOf(spec: CommandSpec): string[] {
  return [...new Set(spec.env[pathName(spec)]?.split(delimiter).filter(Boolean))];
}

function isProgram(file: string): boolean {
  return attempt(() => (accessSync(file, constants.X_OK), statSync(file).isFile())) === true;
}

/** Where this start finds a program, and in which folder of its PATH. */
export function locate(name: string, spec: CommandSpec): { file: string; folder: string } | undefined {
  const endings = programEndings(process.platform);
  return (/[\\/]/.test(name) ? [''] : foldersOf(spec))
    .flatMap((folder) =>
      endings.map((end) => ({ folder, file: resolve(spec.cwd ?? '', folder, name + end) })),
    )
    .find(({ file }) => isProgram(file));
}

function scriptOf(spec: CommandSpec): string {
  const file = locate(spec.command, spec)?.file;
  const text = (file && attempt(() => readBytes(file, { offset: 0, length: SCRIPT_BYTES }).toString())) ?? '';
  return text.startsWith('#!') ? text : '';
}

/** The interpreter that the command's #! line looks up on PATH. */
export function interpreterOf(spec: CommandSpec): string | undefined {
  return /^#! ?\S*\/env +(?:-\S+ +)*(\S+)/.exec(scriptOf(spec))?.[1];
}

/** The programs that a start is known to look up: the command, its interpreter, and the runtimes in a shell script. */
export function programsOf(spec: CommandSpec): string[] {
  const script = scriptOf(spec);
  const isShell = /^((ba|z|da)?sh|env|cmd)$/.test(baseName(spec.command));
  const shellCode = isShell ? spec.args.join(' ') : /^.*\b(ba|z|da)?sh\b/.test(script) ? script : '';
  return [...new Set([spec.command, interpreterOf(spec) ?? [], shellCode.match(RUNTIMES) ?? []].flat())];
}

export function isRuntime(name: string): boolean {
  return baseName(name).match(RUNTIMES)?.[0] === baseName(name);
}

export async function versionOf(file: string, { env }: CommandSpec): Promise<string> {
  // Python 2 prints its version to stderr.
  const args = /^python/.test(baseName(file)) ? ['-c', 'import sys; print(sys.version)'] : ['--version'];
  const output = await outputOf(file, args, VERSION_TIMEOUT_MS, env).catch(() => '');
  return /\d+(\.\d+)+/.exec(output)?.[0] ?? 'of unknown version';
}
