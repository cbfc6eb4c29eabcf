import { readFileSync } from 'node:fs';
import { attempt } from '../os/attempt';
import { settingsFile, type DataPaths } from '../os/paths';

/** The text of the settings, if they have this key. Most taps need look no further than this. */
export function settingsMentioning(paths: DataPaths, key: string): string | undefined {
  const text = attempt(() => new TextDecoder().decode(readFileSync(settingsFile(paths))));
  return text?.includes(`"${key}"`) ? text : undefined;
}
