import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf } from '../../shared/common/errors';
import type { ConfigProblem } from '../../shared/configs/configured';
import { thisMachine } from '../core/discovery/configs/locations';
import type { Discovery } from '../core/discovery/discovery';
import { dataPaths, settingsFile } from '../core/os/paths';
import type { SettingsValue } from '../core/settings/format';
import type { Options } from './command';
import { printError } from './output';
import { openSettings } from './settings';

/** The current folder, and the root of the repository that it is in. */
export function currentProjects(): string[] {
  const here = process.cwd();
  for (let folder = here; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return [...new Set([here, folder])];
  }
  return [here];
}

/** The settings, or nothing if there are none to read. Damaged ones are reported, and stop only what needs them. */
export async function readSettings(): Promise<SettingsValue | Error | undefined> {
  if (!existsSync(settingsFile(dataPaths()))) return undefined;
  try {
    return (await openSettings()).read();
  } catch (error) {
    return error as Error;
  }
}

export function warnOfUnreadable(problems: ConfigProblem[]): void {
  for (const { file, message } of problems) printError(`warning: Cannot read ${file}: ${message}`);
}

/** Loaded on demand, with its three config parsers. */
export async function openDiscovery(
  { config = [] }: Options,
  needsSettings = false,
): Promise<{ discovery: Discovery; settings?: SettingsValue }> {
  const [{ Discovery }, read] = await Promise.all([import('../core/discovery/discovery'), readSettings()]);
  if (read instanceof Error && needsSettings) throw read;
  if (read instanceof Error) printError(`warning: ${messageOf(read)}`);
  const settings = read instanceof Error ? undefined : read;
  const named = config.map((file) => resolve(file));
  const discovery = new Discovery({
    paths: dataPaths(),
    machine: thisMachine(),
    runtime: process.execPath,
    folders: currentProjects(),
    named,
  });
  if (settings) discovery.choose(settings);
  return { discovery, settings };
}
