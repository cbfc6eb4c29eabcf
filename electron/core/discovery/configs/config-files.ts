import { statSync } from 'node:fs';
import { codeOf, messageOf } from '../../../../shared/common/errors';
import { formatOf } from '../../../../shared/configs/formats';
import { readConfig, stampOf } from './read-config';

export type Loaded = { content: unknown; problem?: undefined } | { content?: undefined; problem: string };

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
