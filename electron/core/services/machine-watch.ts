import type { DeckApi } from '../../../shared/api';
import { UsageHistory, type Load } from '../../../shared/charts/usage-history';
import { Unpacker } from '../../../shared/common/packing';
import type { ConfigEntry } from '../../../shared/configs/entries';
import type { ProcessFacts, Usage } from '../../../shared/processes/facts';
import type { InstanceStatus } from '../../../shared/session/lifecycle';
import type { Discovery, DiscoveryOptions, Survey } from '../discovery/discovery';
import { Thread } from '../os/threads';
import { coalesced } from '../os/timing';
import { tableOf } from '../processes/table';
import type { OwnServers } from './own-servers';

/** On Windows each survey starts PowerShell. */
const SURVEY_MS = process.platform === 'win32' ? 10_000 : 2000;
/** Surveys further apart than this had the machine asleep between them. */
const LONGEST_SPAN_MS = 5 * SURVEY_MS;

type MachineApi = Pick<
  DeckApi,
  | 'configs'
  | 'planAttach'
  | 'applyAttach'
  | 'startConfigured'
  | 'stopObserved'
  | 'clientLog'
  | 'setFolder'
  | 'usageHistory'
>;

/** Keeps a deck's picture of clients' configs and of the process table fresh, from a thread of its own. */
export class MachineWatch {
  survey?: Survey;
  readonly api: MachineApi;
  readonly #thread: Thread<Discovery>;
  readonly #usage = new UsageHistory();
  readonly #unpacker = new Unpacker<ProcessFacts>();
  readonly #timer: NodeJS.Timeout;

  constructor(
    options: DiscoveryOptions,
    shell: Promise<NodeJS.ProcessEnv>,
    readonly own: OwnServers,
    readonly statuses: () => Promise<InstanceStatus[]>,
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
      usageHistory: (id) => Promise.resolve(this.#usage.of(id)),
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
      const statuses = (await this.statuses()).map(({ session, pid }) => ({ session, pid }));
      this.own.reload();
      const { folders, trusted, muted } = this.own.value;
      await this.#thread.api.choose({ folders, trusted, muted });
      const pids = statuses.flatMap(({ pid }) => pid ?? []);
      const packed = await this.#thread.api.packedSurvey(pids, this.own.instances.length > 0);
      const facts = this.#unpacker.unpack(packed.supervised);
      const survey = {
        ...packed,
        supervised: new Map(Array.from(facts, ([pid, some]) => [Number(pid), some])),
      };
      this.#noteUsage(survey, statuses);
      this.survey = survey;
    } catch {
      // What the last survey said stands until the next.
      return;
    }
    const { processes } = this.survey;
    const table = processes.length > 0 ? tableOf(processes) : undefined;
    if (table) for (const instance of this.own.instances) instance.survey(table);
    await this.onChange();
  });

  #noteUsage(
    { time, supervised, observed }: Survey,
    statuses: Pick<InstanceStatus, 'session' | 'pid'>[],
  ): void {
    const since = this.survey?.time ?? 0;
    if (time - since > LONGEST_SPAN_MS) return;
    const loadOf = (id: string, usage?: Usage): [string, Load][] =>
      usage?.cpuPercent === undefined ? [] : [[id, { ...usage, cpuPercent: usage.cpuPercent }]];
    this.#usage.add(since, time, [
      ...statuses.flatMap(({ session, pid = -1 }) => loadOf(session, supervised.get(pid)?.usage)),
      ...observed.flatMap(({ id, usage }) => loadOf(id, usage)),
    ]);
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#thread.close();
  }
}
