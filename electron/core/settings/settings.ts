import type Conf from 'conf';
import type { Options } from 'conf';
import { DeckError, messageOf } from '../../../shared/common/errors';
import { asObject, type JsonObject } from '../../../shared/common/json';
import { parseJsonc } from '../../../shared/common/jsonc';
import type { ServerDefinition } from '../../../shared/servers/definition';
import { nameIn, settingFor, type ServerId } from '../../../shared/servers/identity';
import { logged } from '../os/error-log';
import { makePrivateFolder, PRIVATE_FILE, SETTINGS_NAME, type DataPaths } from '../os/paths';
import { readSettings, rewriteSettings, toStored, type SettingsValue } from './format';
import { without, type ServerSection } from './server-sections';
import { SettingsFile, type SettingsContent } from './settings-file';

const LOCK_RETRIES = { retries: 200, minTimeout: 10, maxTimeout: 100, randomize: true };

/** electron-store in the app; `conf`, its base class, where there is no Electron. */
export type OpenStore = (options: Options<JsonObject> & { name: string }) => Conf<JsonObject>;

/** The settings, checked. The app, the CLI and the user all write the file, so each read looks whether it changed. */
export class Settings {
  readonly file: SettingsFile;
  /** Rises with each change that is seen in the file. */
  changes = 0;
  #last: { content?: SettingsContent; value: SettingsValue; problem?: DeckError } = {
    value: readSettings({}),
  };

  constructor(
    readonly paths: DataPaths,
    readonly openStore?: OpenStore,
  ) {
    this.file = new SettingsFile(paths);
  }

  /** The last that could be read, and why there are no later ones. */
  get latest(): { value: SettingsValue; problem?: DeckError } {
    const { content } = this.file;
    if (content === this.#last.content) return this.#last;
    this.changes++;
    try {
      if (content.error) throw content.error as Error;
      this.#last = { content, value: readSettings(content.value) };
    } catch (error) {
      const message = `Cannot read ${this.file.path}: ${messageOf(error)}. The file is left as it is; mend it or move it away`;
      this.#last = { content, value: this.#last.value, problem: new DeckError('bad-settings', message) };
    }
    return this.#last;
  }

  /** Throws if the file cannot be read. */
  read(): SettingsValue {
    const { value, problem } = this.latest;
    if (problem) throw problem;
    return value;
  }

  server(name: string): ServerDefinition {
    const { servers } = this.read();
    const server = servers.find((candidate) => candidate.name === name);
    if (server) return server;
    const known =
      servers.length > 0
        ? `There are: ${servers.map((other) => other.name).join(', ')}`
        : 'None has been added';
    throw new DeckError('not-found', `There is no server named ${name}. ${known}`);
  }

  /** Changes what is kept for one server. An empty value is kept only to override what its namesakes have. */
  setFor<Section extends ServerSection>(
    section: Section,
    id: ServerId,
    change: (current: SettingsValue[Section][string] | undefined) => SettingsValue[Section][string],
  ): Promise<void> {
    return this.update((settings) => {
      const all = settings[section] as Record<ServerId, SettingsValue[Section][string]>;
      const value = change(settingFor(all, id));
      const overrides = id !== nameIn(id) && Object.hasOwn(all, nameIn(id));
      const isKept = overrides || Object.keys(value as object).length > 0;
      return { [section]: isKept ? { ...all, [id]: value } : without(all, [id]) };
    });
  }

  async update(change: (current: SettingsValue) => Partial<SettingsValue>): Promise<void> {
    // These take longer to load than most commands take to run.
    const [{ lock }, { default: Store }] = await Promise.all([import('proper-lockfile'), import('conf')]);
    const { paths, file, openStore = (options) => new Store(options) } = this;
    makePrivateFolder(paths.root);
    // Two writers at once would each save a copy that lacks the other's change.
    const onCompromised = logged('Holding the lock on the settings');
    const unlock = await lock(file.path, { realpath: false, retries: LOCK_RETRIES, onCompromised });
    try {
      const current = this.read();
      const next = { ...current, ...change(current) };
      const names = next.servers.map(({ name }) => name);
      const repeated = names.find((name, index) => names.indexOf(name) !== index);
      if (repeated !== undefined)
        throw new DeckError('name-taken', `There is already a server named ${repeated}`);
      const stored = asObject(file.content.value);
      const text = rewriteSettings(file.content.text, toStored(stored, current, next));
      // What could not be read back would lock the user out of all their settings.
      readSettings(parseJsonc(text));
      const store = openStore({
        ...{ cwd: paths.root, name: SETTINGS_NAME, configName: SETTINGS_NAME, configFileMode: PRIVATE_FILE },
        deserialize: () => stored,
        serialize: () => text,
      });
      store.store = stored;
    } finally {
      await unlock();
    }
  }
}
