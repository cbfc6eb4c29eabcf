import { asObject, tryParseJson } from '../../../shared/json';
import type { DataPaths } from '../paths';
import { settingsMentioning } from '../reload/stored-settings';

/** What the settings hold for one server. It loads no parser unless the file needs one, and never rejects. */
export async function storedForServer(
  paths: DataPaths,
  section: 'variables' | 'reload',
  name: string,
): Promise<Record<string, unknown>> {
  const text = settingsMentioning(paths, section);
  if (!text) return {};
  const settings =
    tryParseJson(text) ??
    (await import('../../../shared/jsonc').then(({ parseJsonc }) => parseJsonc(text)).catch(() => {}));
  return asObject(asObject(asObject(settings)[section])[name]);
}
