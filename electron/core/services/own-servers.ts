import { messageOf } from '../../../shared/common/errors';
import { valueAt } from '../../../shared/common/json';
import type { ServerDefinition } from '../../../shared/servers/definition';
import { ownKey } from '../../../shared/servers/name';
import type { InstanceStatus } from '../../../shared/session/lifecycle';
import { DEFAULT_PERSONA, type Persona } from '../../../shared/workbench/persona';
import { LaunchedInstance, type LaunchOptions } from '../instances/launched';
import type { DataPaths } from '../os/paths';
import { commandSpecOf } from '../run/own-spec';
import { readSettings, type SettingsValue } from '../settings/format';
import type { Settings } from '../settings/settings';
import { Questions } from '../workbench/questions';

/** The servers that the user defined in MCP Deck, and every instance that the app launched. */
export class OwnServers {
  /** The last settings that could be read. */
  value: SettingsValue = readSettings({});
  problem?: string;
  /** The sessions that we started, ended ones too. */
  readonly launched = new Set<string>();
  readonly #instances = new Map<string, LaunchedInstance>();
  readonly questions = new Questions(() => this.onChange());
  /** Rises whenever the settings or a launched instance change. */
  changes = 0;
  #stamp?: string;
  #closed = false;

  constructor(
    readonly paths: DataPaths,
    readonly settings: Settings,
    readonly environment: Promise<NodeJS.ProcessEnv>,
    readonly onChange: () => void,
  ) {}

  get instances(): LaunchedInstance[] {
    for (const [name, instance] of this.#instances)
      if (instance.status.state === 'stopped') this.#instances.delete(name);
    return [...this.#instances.values()];
  }

  /** Picks up changes made by the CLI or by hand. */
  reload(): void {
    const { stamp } = this.settings;
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    this.changes++;
    try {
      this.value = this.settings.read();
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  async autostart(): Promise<void> {
    this.reload();
    await Promise.allSettled(
      this.value.servers.filter((server) => server.autostart).map(({ name }) => this.start(name)),
    );
  }

  async start(name: string): Promise<void> {
    const inherited = await this.environment;
    const spec = commandSpecOf(this.settings.server(name), inherited);
    const currentSpec = () => {
      this.reload();
      const server = this.value.servers.find((candidate) => candidate.name === name);
      return server ? commandSpecOf(server, inherited) : spec;
    };
    this.launch(ownKey(name), { name, spec, currentSpec });
  }

  /** Does nothing if what `key` stands for is already running. */
  launch(key: string, options: Pick<LaunchOptions, 'name' | 'spec' | 'currentSpec'>): void {
    if (this.#closed || this.running(key)) return;
    const persona = () => this.personaOf(options.name);
    const answer = this.questions.answererFor(options.name, persona);
    const instance = new LaunchedInstance({
      ...options,
      paths: this.paths,
      introduction: () => ({ persona: persona(), answer }),
      onChange: () => {
        this.changes++;
        this.onChange();
      },
    });
    this.#instances.set(key, instance);
    this.launched.add(instance.status.session);
  }

  personaOf(name: string): Persona {
    this.reload();
    return (valueAt(this.value.personas, [name]) as Persona | undefined) ?? DEFAULT_PERSONA;
  }

  /** What a running session was launched for: the key of a server of the user's, or a config entry's id. */
  keyOf(session: string | undefined): string | undefined {
    return [...this.#instances].find(([, { status }]) => status.session === session)?.[0];
  }

  isOwn({ name, session }: InstanceStatus): boolean {
    return (
      this.#instances.get(ownKey(name))?.status.session === session &&
      this.value.servers.some((server) => server.name === name)
    );
  }

  /** A running server is started again as it now is. */
  async edit(name: string, edited: ServerDefinition): Promise<void> {
    const before = this.settings.server(name);
    await this.settings.editServer(name, edited);
    const instance = this.running(ownKey(name));
    const launchOf = (server: ServerDefinition) => JSON.stringify(commandSpecOf(server, {}));
    if (instance && edited.name !== name) await instance.stop().then(() => this.start(edited.name));
    // Should it fail to start, its health says why; the edit itself has succeeded.
    else if (instance && launchOf(before) !== launchOf(edited)) instance.restart().catch(() => {});
  }

  async remove(name: string): Promise<void> {
    await this.settings.removeServer(name);
    await this.running(ownKey(name))?.stop();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.instances.map((instance) => instance.stop()));
  }

  running(key: string): LaunchedInstance | undefined {
    const instance = this.#instances.get(key);
    return instance?.status.state === 'stopped' ? undefined : instance;
  }
}
