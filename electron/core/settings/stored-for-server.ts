import { asObject, tryParseJson } from '../../../shared/common/json';
import type { DataPaths } from '../os/paths';
import { settingsMentioning } from './stored-settings';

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
    (await import('../../../shared/common/jsonc').then(({ parseJsonc }) => parseJsonc(text)).catch(() => {}));
  return asObject(asObject(asObject(settings)[section])[name]);
}
