import { asArray, asObject, asString } from '../common/json';

export const DEFAULT_DRAIN_MS = 30_000;

/** How a server is restarted. It is kept by the server's name, and applies under every client. */
export interface ReloadSettings {
  /** Restart on rebuild. */
  on: boolean;
  /** Files, folders and globs to watch besides the server's code. */
  watch: string[];
  ignore: string[];
  build?: string;
  stopFirst: boolean;
  /** The user's word that runs share no data, so that they may overlap whatever they have served. */
  stateless: boolean;
  drainMs: number;
}

/** Forgiving, because the tap reads these and must start whatever the file holds. */
export function reloadSettingsOf(stored: unknown): ReloadSettings {
  const { on, watch, ignore, build, stopFirst, stateless, drainMs } = asObject(stored);
  const texts = (list: unknown) => asArray(list).flatMap((item) => asString(item) || []);
  return {
    on: on === true,
    watch: texts(watch),
    ignore: texts(ignore),
    build: asString(build) || undefined,
    stopFirst: stopFirst === true,
    stateless: stateless === true,
    drainMs: typeof drainMs === 'number' && drainMs >= 0 ? drainMs : DEFAULT_DRAIN_MS,
  };
}
