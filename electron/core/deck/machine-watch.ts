import type { DeckApi } from '../../../shared/api';
import type { ConfigEntry } from '../../../shared/configs/entries';
import type { Discovery, DiscoveryOptions, Survey } from '../discovery/discovery';
import { tableOf } from '../processes/table';
import { Thread } from '../threads';
import { coalesced } from '../timing';
import type { OwnServers } from './own-servers';

/** On Windows each survey starts PowerShell. */
const SURVEY_MS = process.platform === 'win32' ? 10_000 : 2000;

type MachineApi = Pick<
  DeckApi,
  'configs' | 'planAttach' | 'applyAttach' | 'startConfigured' | 'stopObserved' | 'clientLog' | 'setFolder'
>;

/** Keeps a deck's picture of clients' configs and of the process table fresh, from a thread of its own. */
export class MachineWatch {
  survey?: Survey;
  readonly api: MachineApi;
  readonly #thread: Thread<Discovery>;
  readonly #timer: NodeJS.Timeout;

  constructor(
    options: DiscoveryOptions,
    shell: Promise<NodeJS.ProcessEnv>,
    readonly own: OwnServers,
    readonly supervisedPids: () => Promise<number[]>,
    readonly onChange: () => Promise<void>,
  ) {
    this.#thread = new Thread('discovery-worker.cjs', options);
    this.#timer = setInterval(() => void this.refresh(), SURVEY_MS);
    const discovery = this.#thread.api;
    const { settings } = own;
    // Without it, entries that we attached would run with no tap once the app had moved.
    discovery.refreshLauncher().catch(() => {});

    shell.then(discovery.useShell).then(this.refresh, () => {});

    this.api = {
      configs: () => discovery.configs(),
      planAttach: discovery.planAttach,
      applyAttach: (...args) => discovery.applyAttach(...args).finally(this.refresh),
      stopObserved: (id) => discovery.stopObserved(id).finally(this.refresh),
      clientLog: discovery.clientLog,
      setFolder: (folder, isWanted) => settings.setFolder(folder, isWanted).finally(this.refresh),
      startConfigured: (id, fingerprint) => this.launch(id, fingerprint).then(this.refresh),
    };
  }

  async launch(id: string, fingerprint?: string): Promise<void> {
    const { name, spec } = await this.resolve(id, fingerprint);
    this.own.launch(id, { name, spec, currentSpec: async () => (await this.resolve(id)).spec });
  }

  entry(id: string): Promise<ConfigEntry> {
    return this.#thread.api.entry(id);
  }

  /** An entry that may be run. A project's needs the user's trust, which `fingerprint` gives. */
  async trustedEntry(id: string, fingerprint?: string): Promise<ConfigEntry> {
    const { entry, trust } = await this.#thread.api.trustedEntry(id, fingerprint);
    if (trust) await this.own.settings.update(({ trusted }) => ({ trusted: [...trusted, trust] }));
    return entry;
  }

  /** Such an entry, ready to start. */
  async resolve(id: string, fingerprint?: string) {
    const entry = await this.trustedEntry(id, fingerprint);
    return { name: entry.name, spec: await this.#thread.api.resolve(entry, await this.own.environment) };
  }

  readonly refresh = coalesced(async () => {
    try {
      const pids = await this.supervisedPids();
      this.own.reload();
      const { folders, trusted, muted } = this.own.value;
      await this.#thread.api.choose({ folders, trusted, muted });
      this.survey = await this.#thread.api.survey(pids);
    } catch {
      // What the last survey said stands until the next.
      return;
    }
    const { instances } = this.own;
    const table = instances.length > 0 ? tableOf(this.survey.processes) : undefined;
    if (table) for (const instance of instances) instance.survey(table);
    await this.onChange();
  });

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#thread.close();
  }
}
