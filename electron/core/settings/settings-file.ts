import { readFileSync, statSync } from 'node:fs';
import { codeOf } from '../../../shared/common/errors';
import { asArray, asObject, type JsonObject } from '../../../shared/common/json';
import { parseBrokenJsonc, parseJsonc } from '../../../shared/common/jsonc';
import { settingFor, type ServerId } from '../../../shared/servers/identity';
import { limitsOf, type Limits } from '../../../shared/session/recording-settings';
import { attempt } from '../os/attempt';
import { settingsFile, type DataPaths } from '../os/paths';

export interface SettingsContent {
  /** Unchecked. Of a file with a syntax error, whatever can be made out. */
  value: unknown;
  text: string;
  error?: unknown;
}

/** The one reader of `settings.json`. It loads no validator and never throws, so that the tap can use it too. */
export class SettingsFile {
  readonly path: string;
  #stamp = '';
  #content: SettingsContent = { value: {}, text: '' };

  constructor(paths: DataPaths) {
    this.path = settingsFile(paths);
  }

  /** It is the same object until the file changes, and costs one `stat`. */
  get content(): SettingsContent {
    const stats = attempt(() => statSync(this.path, { throwIfNoEntry: false }));
    const stamp = stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
    if (stamp === this.#stamp) return this.#content;
    this.#stamp = stamp;
    let text = '';
    try {
      text = new TextDecoder().decode(readFileSync(this.path));
      return (this.#content = { value: parseJsonc(text) ?? {}, text });
    } catch (error) {
      const isMissing = codeOf(error) === 'ENOENT';
      return (this.#content = {
        value: parseBrokenJsonc(text) ?? {},
        text,
        error: isMissing ? undefined : error,
      });
    }
  }

  /** Half of a broken file is no ground for running a command or setting a variable. */
  forServer(section: 'reload' | 'variables', id: ServerId): JsonObject {
    const { value, error } = this.content;
    return error ? {} : asObject(settingFor(asObject(asObject(value)[section]), id));
  }

  /** A slip in the file must not delete what a higher limit kept. */
  get limits(): Limits {
    const { content } = this;
    const limits = limitsOf(asObject(content.value));
    return isLost(content, 'totalMiB') ? { ...limits, totalBytes: Infinity } : limits;
  }

  /** Nor must it record what was not to be. */
  recordsPayloads(name: string): boolean {
    const { content } = this;
    return (
      !asArray(recordingIn(content).withoutPayloads).includes(name) && !isLost(content, 'withoutPayloads')
    );
  }
}

const recordingIn = ({ value }: SettingsContent) => asObject(asObject(value).recording);

function isLost(content: SettingsContent, key: string): boolean {
  return content.error !== undefined && content.text.includes(key) && !(key in recordingIn(content));
}
