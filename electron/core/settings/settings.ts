import type Conf from 'conf';
import type { Options } from 'conf';
import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { DeckError, messageOf } from '../../../shared/common/errors';
import { asObject, valueAt, type JsonObject } from '../../../shared/common/json';
import { parseJsonc } from '../../../shared/common/jsonc';
import { reloadSettingsOf, type ReloadSettings } from '../../../shared/reload/settings';
import { serverDefinition, validated, type ServerDefinition } from '../../../shared/servers/definition';
import type { RecordingSettings } from '../../../shared/session/recording-settings';
import { attempt } from '../os/attempt';
import {
  expandHome,
  makePrivateFolder,
  PRIVATE_FILE,
  SETTINGS_NAME,
  settingsFile,
  type DataPaths,
} from '../os/paths';
import { carriedOver, readSettings, rewriteSettings, toStored, type SettingsValue } from './format';

const LOCK_RETRIES = { retries: 200, minTimeout: 10, maxTimeout: 100, randomize: true };

/** electron-store in the app; `conf`, its base class, where there is no Electron. */
export type OpenStore = (options: Options<JsonObject> & { name: string }) => Conf<JsonObject>;

/** The settings file. It is read afresh each time, since the app and the CLI both write it. */
export class Settings {
  readonly file: string;
  #store?: Conf<JsonObject>;
  #text = '';

  constructor(
    readonly paths: DataPaths,
    readonly openStore: OpenStore,
  ) {
    this.file = settingsFile(paths);
  }

  /** Changes when the file does. */
  get stamp(): string {
    const stats = attempt(() => statSync(this.file));
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
  }

  read(): SettingsValue {
    try {
      this.#text = '';
      return readSettings(this.#open().store);
    } catch (error) {
      throw new DeckError(
        'bad-settings',
        `Cannot read ${this.file}: ${messageOf(error)}. The file is left as it is; mend it or move it away`,
      );
    }
  }

  server(name: string): ServerDefinition {
    return findServer(this.read().servers, name);
  }

  addServers(added: ServerDefinition[]): Promise<void> {
    return this.update(({ servers }) => ({
      servers: [...servers, ...added.map((server) => validated(serverDefinition, server, 'bad-server'))],
    }));
  }

  editServer(name: string, edited: ServerDefinition): Promise<void> {
    return this.update((settings) => {
      const { servers } = settings;
      return {
        ...carriedOver(settings, name, edited.name),
        servers: servers.with(servers.indexOf(findServer(servers, name)), edited),
      };
    });
  }

  removeServer(name: string): Promise<void> {
    return this.update(({ servers }) => ({
      servers: servers.toSpliced(servers.indexOf(findServer(servers, name)), 1),
    }));
  }

  reloadSettings(name: string): ReloadSettings {
    return reloadSettingsOf(valueAt(this.read().reload, [name]));
  }

  setReloadSettings(name: string, change: Partial<ReloadSettings>): Promise<void> {
    return this.update(({ reload }) => ({
      reload: { ...reload, [name]: { ...asObject(valueAt(reload, [name])), ...change } },
    }));
  }

  /** Changes what is kept for one server. An empty value is not kept. */
  setFor<Key extends 'muted' | 'personas' | 'calls' | 'variables'>(
    key: Key,
    name: string,
    change: (current: SettingsValue[Key][string] | undefined) => SettingsValue[Key][string],
  ): Promise<void> {
    return this.update((settings) => {
      const value = change(valueAt(settings[key], [name]) as SettingsValue[Key][string] | undefined);
      const all = Object.entries({ ...settings[key], [name]: value });
      return { [key]: Object.fromEntries(all.filter(([, kept]) => Object.keys(kept as object).length > 0)) };
    });
  }

  setMuted(name: string, rule: string, isMuted: boolean): Promise<void> {
    return this.setFor('muted', name, (rules = []) => [
      ...rules.filter((other) => other !== rule),
      ...(isMuted ? [rule] : []),
    ]);
  }

  /** A limit that is given as `undefined` goes back to its default. */
  setLimits(limits: Pick<RecordingSettings, 'sessionMiB' | 'totalMiB'>): Promise<void> {
    return this.update(({ recording }) => ({ recording: { ...recording, ...limits } }));
  }

  setRecordsPayloads(name: string, isOn: boolean): Promise<void> {
    return this.update(({ recording }) => {
      const names = [
        ...(recording.withoutPayloads ?? []).filter((other) => other !== name),
        ...(isOn ? [] : [name]),
      ];
      return { recording: { ...recording, withoutPayloads: names.length > 0 ? names : undefined } };
    });
  }

  async setFolder(path: string, isWanted: boolean): Promise<void> {
    const folder = resolve(expandHome(path.trim()));
    if (
      isWanted &&
      !(isAbsolute(expandHome(path.trim())) && statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    ) {
      throw new DeckError('not-found', `${path} is not the full path of a folder`);
    }
    await this.update(({ folders }) => ({
      folders: [
        ...folders.filter((other) => other !== folder && other !== path),
        ...(isWanted ? [folder] : []),
      ],
    }));
  }

  async update(change: (current: SettingsValue) => Partial<SettingsValue>): Promise<void> {
    makePrivateFolder(this.paths.root);
    // Two writers at once would each save a copy that lacks the other's change.
    const unlock = await lock(this.file, { realpath: false, retries: LOCK_RETRIES, onCompromised: () => {} });
    try {
      const current = this.read();
      const next = { ...current, ...change(current) };
      const names = next.servers.map(({ name }) => name);
      const repeated = names.find((name, index) => names.indexOf(name) !== index);
      if (repeated !== undefined)
        throw new DeckError('name-taken', `There is already a server named ${repeated}`);
      const store = this.#open();
      store.store = toStored(store.store, current, next);
    } finally {
      await unlock();
    }
  }

  #open(): Conf<JsonObject> {
    makePrivateFolder(this.paths.root);
    return (this.#store ??= this.openStore({
      cwd: this.paths.root,
      name: SETTINGS_NAME,
      configName: SETTINGS_NAME,
      configFileMode: PRIVATE_FILE,
      accessPropertiesByDotNotation: false,
      deserialize: (text) => checked((this.#text = text.replace(/^\uFEFF/, ''))),
      serialize: (value) => {
        const text = rewriteSettings(this.#text, value);
        // What could not be read back would lock the user out of all their settings.
        checked(text);
        return text;
      },
    }));
  }
}

/** What a settings file's text holds. Throws unless those are valid settings. */
function checked(text: string): JsonObject {
  const stored = parseJsonc(text) ?? {};
  readSettings(stored);
  return stored as JsonObject;
}

function findServer(servers: ServerDefinition[], name: string): ServerDefinition {
  const server = servers.find((candidate) => candidate.name === name);
  if (server) return server;
  const known =
    servers.length > 0
      ? `There are: ${servers.map((other) => other.name).join(', ')}`
      : 'None has been added';
  throw new DeckError('not-found', `There is no server named ${name}. ${known}`);
}
