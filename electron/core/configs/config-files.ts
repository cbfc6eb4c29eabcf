import { readFileSync, statSync, type Stats } from 'node:fs';
import { formatOf } from '../../../shared/configs/formats';
import { codeOf, DeckError, messageOf } from '../../../shared/errors';

const MAX_CONFIG_BYTES = 64 * 2 ** 20;

export type Loaded = { content: unknown; problem?: undefined } | { content?: undefined; problem: string };

/** A cloned repository can put anything at a config's path, a link to a device included. */
function checkReadable(stats: Stats): void {
  if (!stats.isFile()) throw new DeckError('bad-config', 'It is not a regular file');
  if (stats.size > MAX_CONFIG_BYTES)
    throw new DeckError('too-large', `It is over the limit of ${MAX_CONFIG_BYTES / 2 ** 20} MiB`);
}

/** The text has no BOM; `bytes` shows whether the file does. */
export function readConfig(file: string): { bytes: Buffer; text: string } {
  checkReadable(statSync(file));
  const bytes = readFileSync(file);
  return { bytes, text: new TextDecoder().decode(bytes) };
}

export const stampOf = ({ ino, size, ctimeMs }: Stats) => `${ino} ${size} ${ctimeMs}`;

/** Parsed config files, each read again only once it has changed. */
export class ConfigFiles {
  #cache = new Map<string, { stamp: string; loaded: Loaded }>();
  #round = new Map<string, Loaded | undefined>();

  /** Starts a round, in which each file is looked at once. Files that the last did not use are forgotten. */
  begin(): void {
    for (const file of this.#cache.keys()) if (!this.#round.get(file)) this.#cache.delete(file);
    this.#round = new Map();
  }

  /** Nothing, if there is no such file. */
  load(file: string): Loaded | undefined {
    if (!this.#round.has(file)) this.#round.set(file, this.#load(file));
    return this.#round.get(file);
  }

  #load(file: string): Loaded | undefined {
    let stamp = '';
    let loaded: Loaded;
    try {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (!stats) return undefined;
      stamp = stampOf(stats);
      const cached = this.#cache.get(file);
      if (cached?.stamp === stamp) return cached.loaded;
      loaded = { content: formatOf(file).parse(readConfig(file).text) };
    } catch (error) {
      // Without a stamp, it was the folder that could not be entered, and we cannot tell that a file is there.
      if (stamp === '' || codeOf(error) === 'ENOENT') return undefined;
      loaded = { problem: messageOf(error) };
    }
    this.#cache.set(file, { stamp, loaded });
    return loaded;
  }
}
