import { dataPaths } from '../core/os/paths';
import type { Settings } from '../core/settings/settings';

/** Loaded on demand: `conf` takes longer to load than most commands take to run. */
export async function openSettings(): Promise<Settings> {
  const [{ default: Conf }, { Settings }] = await Promise.all([
    import('conf'),
    import('../core/settings/settings'),
  ]);
  return new Settings(dataPaths(), (options) => new Conf(options));
}
