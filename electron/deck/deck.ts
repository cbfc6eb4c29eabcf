import { COMPARE_ARGUMENTS, type DeckApi, type DeckState } from '../../shared/api';
import { DeckError } from '../../shared/common/errors';
import { Unpacker } from '../../shared/common/packing';
import type { SETTINGS_ARGUMENTS } from '../../shared/desktop/api';
import type { StoredPreferences } from '../../shared/desktop/preferences';
import type { SessionSummary } from '../../shared/health/session-summary';
import { BROWSING_ARGUMENTS } from '../../shared/health/sessions-api';
import { limitsOf, recordsPayloads } from '../../shared/session/recording-settings';
import { TRAFFIC_ARGUMENTS } from '../../shared/traffic/api';
import { RemoteInstances, type InstanceHandle } from '../core/control/client';
import type { Machine } from '../core/discovery/configs/locations';
import { withPathOf } from '../core/os/environment';
import type { DataPaths } from '../core/os/paths';
import { Thread } from '../core/os/threads';
import { coalesced, settlesWithin } from '../core/os/timing';
import { maskedLaunchOf } from '../core/run/own-spec';
import { DoctorDesk } from '../core/services/doctor-desk';
import { EchoHost } from '../core/services/echo-host';
import { Experiments } from '../core/services/experiments';
import type { LibraryApi, Overview } from '../core/services/library';
import { MachineWatch } from '../core/services/machine-watch';
import { OwnServers } from '../core/services/own-servers';
import { ServerRefs } from '../core/services/server-refs';
import { failureViews, healthContextOf, LiveViews, observedView, stoppedView } from '../core/services/views';
import { Workbench } from '../core/services/workbench';
import type { SettingsValue } from '../core/settings/format';
import { Settings, type OpenStore } from '../core/settings/settings';
import { Transfers } from '../core/transfer/transfers';

const REFRESH_MS = 500;
/** How long the first picture waits for the first survey, so that it does not open empty and then fill. */
const FIRST_SURVEY_MS = 400;
const DISMISSED_KEPT = 100;

export interface DeckOptions {
  paths: DataPaths;
  machine: Machine;
  /** The program that runs the tap for attached entries. */
  runtime: string;
  openStore: OpenStore;
  /** The environment of the user's login shell. */
  shell: Promise<NodeJS.ProcessEnv>;
  /** Servers that start with the app wait for it. */
  shown?: Promise<unknown>;
  onChange: () => void;
}

export type DeckSnapshot = Omit<DeckState, 'demo' | 'cli' | 'preferences'>;

/** The calls that are about more than one deck. */
export type HostCall = 'state' | 'setDemo' | keyof typeof SETTINGS_ARGUMENTS;

/** Everything in one data folder: its servers, instances and recordings. */
export class Deck {
  snapshot: DeckSnapshot = { instances: [], recordings: { count: 0, bytes: 0 } };
  /** The first snapshot has been taken. */
  readonly ready: Promise<unknown>;
  readonly api: Omit<DeckApi, HostCall>;
  readonly #own: OwnServers;
  readonly #remote: RemoteInstances;
  readonly #library: Thread<LibraryApi>;
  readonly #machine: MachineWatch;
  readonly #experiments: Experiments;
  readonly #doctor: DoctorDesk;
  readonly #echo: EchoHost;
  readonly #workbench: Workbench;
  readonly #transfers: Transfers;
  readonly #timer: NodeJS.Timeout;
  readonly #unpacker = new Unpacker<SessionSummary>();
  readonly #liveViews = new LiveViews();
  #overview: Omit<Overview, 'sessions'> & { sessions: Map<string, SessionSummary> } = {
    sessions: new Map(),
    recordings: { count: 0, bytes: 0 },
  };
  #closed = false;

  constructor(readonly options: DeckOptions) {
    const { paths, machine, runtime, openStore, shell } = options;
    const refreshSoon = () => void this.#refresh();
    const settings = new Settings(paths, openStore);
    const own = (this.#own = new OwnServers(paths, settings, shell.then(withPathOf), refreshSoon));
    this.#remote = new RemoteInstances(paths, refreshSoon);
    this.#library = new Thread('library-worker.cjs', paths);
    const statuses = async () => (await this.#discover()).map(({ status }) => status);
    this.#machine = new MachineWatch({ paths, machine, runtime }, shell, own, statuses, this.#refresh);
    this.#experiments = new Experiments(own, this.#machine, this.#library.api);
    const refs = new ServerRefs(() => this.snapshot.instances, own, this.#machine, this.#library.api);
    this.#transfers = new Transfers({ paths, machine, runtime }, () => own.value);
    this.#doctor = new DoctorDesk(refs, this.#library.api, this.#transfers, machine, this.#refresh);
    this.#echo = new EchoHost(paths, this.#refresh);
    this.#workbench = new Workbench(
      refs,
      this.#library.api,
      (session) => this.#instance(session),
      this.#refresh,
    );
    this.#timer = setInterval(refreshSoon, REFRESH_MS);
    this.ready = Promise.all([this.#refresh(), settlesWithin(this.#machine.refresh(), FIRST_SURVEY_MS)]);
    void Promise.resolve(options.shown).then(() => own.autostart());

    // The window has the new state by the time that a change is answered.
    const changing =
      <Args extends unknown[]>(change: (...args: Args) => Promise<void>) =>
      (...args: Args) =>
        change(...args).finally(this.#refresh);
    const library = this.#library.api;
    const { sessions, report, inventory, toolNames, console } = library;
    const inLibrary = <Name extends keyof LibraryApi>(calls: Record<Name, unknown>) =>
      Object.fromEntries(Object.keys(calls).map((name) => [name, library[name as Name]])) as Pick<
        typeof library,
        Name
      >;
    this.api = {
      ...{ sessions, report, inventory, toolNames, console },
      ...inLibrary({ ...BROWSING_ARGUMENTS, ...COMPARE_ARGUMENTS, ...TRAFFIC_ARGUMENTS }),
      ...this.#echo.api,
      ...this.#transfers.api,
      ...this.#experiments.api,
      ...this.#machine.api,
      ...this.#doctor.api,
      ...this.#workbench.api,
      definition: (name) => Promise.resolve(settings.server(name)),
      launchOf: (name) => Promise.resolve(maskedLaunchOf(settings.server(name))),
      addServers: changing((servers) => settings.addServers(servers)),
      editServer: changing((name, server) => own.edit(name, server)),
      removeServer: changing((name) => own.remove(name)),
      start: changing((name) => own.start(name)),
      stop: changing((session) => this.#instance(session).stop()),
      restart: changing((session) => this.#instance(session).restart()),
      reloadSettings: (name) => Promise.resolve(settings.reloadSettings(name)),
      setReloadSettings: changing(async (name, reload) => {
        await settings.setReloadSettings(name, reload);
        await Promise.all(
          this.#instances
            .filter(({ status }) => status.name === name && status.canRestart)
            .map((instance) => instance.reconfigure()),
        );
      }),
      limits: () => Promise.resolve(limitsOf(settings.read())),
      setLimits: changing(async ({ sessionMiB, totalMiB }) => {
        await settings.setLimits({ sessionMiB, totalMiB });
        await library.prune(limitsOf(settings.read()).totalBytes);
      }),
      recordsPayloads: (name) => Promise.resolve(recordsPayloads(settings.read(), name)),
      setRecordsPayloads: (name, isOn) => settings.setRecordsPayloads(name, isOn),
      dismiss: changing((session) =>
        settings.update(({ dismissed }) => ({ dismissed: [...dismissed, session].slice(-DISMISSED_KEPT) })),
      ),
    };
  }

  /** The last that could be read. */
  get settings(): SettingsValue {
    return this.#own.value;
  }

  async setPreferences(change: StoredPreferences): Promise<void> {
    await this.#own.settings.update(({ preferences }) => ({ preferences: { ...preferences, ...change } }));
    await this.#refresh();
  }

  /** Stops what we launched. Attached instances belong to their clients and are left alone. */
  async close(): Promise<void> {
    await this.#echo.close();
    await this.#transfers.close();
    await Promise.all([this.#own.close(), this.#experiments.cancel(), this.#doctor.close()]);
    clearInterval(this.#timer);
    this.#closed = true;
    // Waits for a refresh that is under way.
    await this.#refresh();
    this.#remote.close();
    await Promise.all([this.#library.close(), this.#machine.close()]);
  }

  get #instances(): InstanceHandle[] {
    return [...this.#own.instances, ...this.#remote.all];
  }

  async #discover(): Promise<InstanceHandle[]> {
    if (this.#closed) throw new DeckError('closed', 'MCP Deck is closing');
    await this.#remote.discover((id) => this.#own.launched.has(id));
    return this.#instances;
  }

  #instance(session: string): InstanceHandle {
    const instance = this.#instances.find(({ status }) => status.session === session);
    if (!instance) throw new DeckError('not-running', 'That instance has already ended');
    return instance;
  }

  readonly #refresh = coalesced(async () => {
    if (this.#closed) return;
    this.#own.reload();
    const statuses = (await this.#discover()).map(({ status }) => ({ ...status }));
    // If it fails, what it last said stands until the next refresh.
    const liveIds = new Set(statuses.map(({ session }) => session));
    this.#overview = await this.#library.api
      .overview([...liveIds])
      .then((overview) => ({ ...overview, sessions: this.#unpacker.unpack(overview.sessions) }))
      .catch(() => this.#overview);

    const { sessions, recordings, changedTools } = this.#overview;
    const recent = [...sessions.values()].filter(({ id }) => !liveIds.has(id));
    const { servers, dismissed, muted } = this.#own.value;
    const { supervised, observed = [], configs, findings = [] } = this.#machine.survey ?? {};
    const knowledge = healthContextOf(muted, findings, (...args) => this.#doctor.causesFor(...args));
    const running = statuses.map((status) =>
      this.#liveViews.of(
        status,
        sessions.get(status.session),
        supervised?.get(status.pid ?? -1),
        knowledge,
        this.#own.isOwn(status),
      ),
    );
    const stopped = servers.filter(({ name }) => !running.some((view) => view.own && view.name === name));
    const instances = [
      ...running,
      ...observed.map((instance) => observedView(instance, knowledge)),
      ...stopped.map(({ name }) => stoppedView(name, recent)),
      ...failureViews(recent, running, dismissed, knowledge),
    ];
    this.snapshot = {
      instances,
      recordings,
      configs,
      changedTools,
      workbench: this.#workbench.state,
      examining: this.#doctor.activities,
      replay: this.#experiments.progress,
      echo: this.#echo.state,
      settingsProblem: this.#own.problem,
    };
    this.options.onChange();
  });
}
