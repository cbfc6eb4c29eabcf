import { resolve } from 'node:path';
import { serverIdFor } from '../core/identity/server-id';
import type { DataPaths } from '../core/os/paths';
import { ExtraVariables } from '../core/settings/extra-variables';
import { SettingsFile } from '../core/settings/settings-file';
import type { TapOptions } from './options';

export function storedStart(paths: DataPaths, name: string, { command, args, cwd = '.' }: TapOptions) {
  const settings = new SettingsFile(paths);
  const serverId = serverIdFor(name, { command, args, cwd: resolve(cwd) });
  const variables = new ExtraVariables(settings, serverId);
  variables.renew();
  return { variables, isReloadOn: settings.forServer('reload', serverId).on === true };
}
