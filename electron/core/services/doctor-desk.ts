import { homedir } from 'node:os';
import type { DeckApi } from '../../../shared/api';
import { CLIENTS } from '../../../shared/clients/registry';
import { DeckError } from '../../../shared/common/errors';
import type { EditStep } from '../../../shared/configs/remedy';
import type { DOCTOR_ARGUMENTS, PlacedFinding, ServerDiagnosis } from '../../../shared/doctor/api';
import { stepResultsOf, stepsFor, type Examination } from '../../../shared/doctor/examination';
import { rootCauses, type Finding } from '../../../shared/doctor/finding';
import type { InstanceView } from '../../../shared/health/instance-view';
import { formatCommandLine } from '../../../shared/servers/command-line';
import type { ServerRef } from '../../../shared/servers/reference';
import type { Machine } from '../discovery/configs/locations';
import type { ExamTarget } from '../doctor/examine';
import { loginEnvironment } from '../os/environment';
import type { Remote } from '../os/threads';
import { commandSpecOf, maskedLaunchOf } from '../run/own-spec';
import { journalFile } from '../sessions/files';
import type { Transfers } from '../transfer/transfers';
import type { LibraryApi } from './library';
import type { Referred, ServerRefs } from './server-refs';

/** Long enough for a first install by `npx`. */
const TIMEOUT_MS = 60_000;

/** Loaded when first asked for, so that the app starts without the rules and parsers. */
const doctor = () => import('../doctor');

interface Visit {
  examination: Examination;
  env?: NodeJS.ProcessEnv;
  cancel: AbortController;
  done?: Promise<unknown>;
}

const visitKey = (name: string, client: string) => JSON.stringify([name, client]);

/** The doctor's side of the Deck API. It remembers the last examination of each server while the app runs. */
export class DoctorDesk {
  readonly api: Pick<DeckApi, keyof typeof DOCTOR_ARGUMENTS>;
  readonly #visits = new Map<string, Visit>();
  readonly #fixed = new Set<string>();

  constructor(
    readonly refs: ServerRefs,
    readonly library: Remote<LibraryApi>,
    readonly transfers: Transfers,
    readonly machine: Machine,
    readonly onChange: () => Promise<void>,
  ) {
    this.api = {
      findings: () => this.#everything(),
      chart: async (ref) => this.#chart(ref, await refs.find(ref)),
      examine: async (ref, options) => this.#examine(await refs.find(ref), options).finally(onChange),
      cancelExamination: async (ref) => {
        const visit = this.#visitOf(await refs.find(ref));
        visit?.cancel.abort();
        await visit?.done?.catch(() => {});
      },
      muteRule: (...args) => refs.own.settings.setMuted(...args).finally(onChange),
      planFix: async (ref, steps) => (await this.#fix(await refs.find(ref), steps)).plan,
      applyFix: async (ref, steps, { stamp, allowSecrets }) => {
        const found = await refs.find(ref);
        await (await this.#fix(found, steps)).apply(stamp, allowSecrets);
        this.#visits.delete(visitKey(found.name, found.client));
        this.#fixed.add(visitKey(found.name, found.client));
        await refs.machine.refresh();
      },
      failureBundle: (ref) => this.#bundle(ref),
    };
  }

  get activities(): string[] {
    return [...this.#visits.values()].flatMap(({ examination }) => examination.activity ?? []);
  }

  /** What an examination found to be the cause, for an instance that was started the same way before it. */
  causesFor(name: string, client: string, startedAt: number): Finding[] {
    const { examination } = this.#visits.get(visitKey(name, client)) ?? {};
    const applies = examination?.client === client && examination.startedAt > startedAt;
    return applies ? examination.findings.filter(({ rule }) => rule.startsWith('needs-')) : [];
  }

  async close(): Promise<void> {
    for (const { cancel } of this.#visits.values()) cancel.abort();
    await Promise.allSettled([...this.#visits.values()].flatMap(({ done }) => done ?? []));
  }

  #visitOf({ name, client }: Referred): Visit | undefined {
    return this.#visits.get(visitKey(name, client));
  }

  async #ofInstance(view: InstanceView): Promise<Finding[]> {
    return [...view.findings, ...(view.session ? await this.library.hints(view.session.id) : [])];
  }

  async #ownMachine(): Promise<Machine> {
    return { ...this.machine, env: await this.refs.own.environment };
  }

  async #everything(): Promise<PlacedFinding[]> {
    const { ownFindings, placeConfigFinding, findingsOfInstance, mergeFindings } = await doctor();
    const { views, own, machine } = this.refs;
    const here = await this.#ownMachine();
    const ofInstances = await Promise.all(
      views().map(async (view) => findingsOfInstance(view, await this.#ofInstance(view))),
    );
    const findings = [
      ...(machine.survey?.findings ?? []).map(placeConfigFinding),
      ...own.value.servers.flatMap((server) => ownFindings(server, here)),
      ...ofInstances.flat(),
    ];
    return mergeFindings(findings, own.value.muted);
  }

  async #ofDefinition({ definition }: Referred): Promise<Finding[]> {
    if ('own' in definition) return (await doctor()).ownFindings(definition.own, await this.#ownMachine());
    const { findings = [] } = this.refs.machine.survey ?? {};
    return 'entry' in definition ? findings.filter(({ entry }) => entry === definition.entry.id) : [];
  }

  async #chart(ref: ServerRef, found: Referred): Promise<ServerDiagnosis> {
    const { name, client, definition, view, session } = found;
    const { examination } = this.#visitOf(found) ?? {};
    const examined = examination?.findings ?? [];
    const seen = view
      ? await this.#ofInstance(view)
      : session
        ? [...session.findings, ...(await this.library.hints(session.id))]
        : [];
    // A copy of our own shows more of a fault than a recording does.
    const passive = [...(await this.#ofDefinition(found)), ...seen].filter(
      ({ rule }) => !examined.some((finding) => finding.rule === rule),
    );
    const placed = rootCauses([...examined, ...passive]).map((finding) => ({
      ...finding,
      server: name,
      client,
      ref,
    }));
    const entry = 'entry' in definition ? definition.entry : undefined;
    const isEditable = entry !== undefined || 'own' in definition;
    return {
      ...{ server: name, entry, examination, runs: runsOf(found) },
      wasFixed: this.#fixed.has(visitKey(name, client)),
      hasRun: Boolean(view?.session ?? session),
      client: CLIENTS.find(({ id }) => id === client)?.id,
      findings: (await doctor())
        .mergeFindings(placed, this.refs.own.value.muted)
        .map((finding) => (isEditable ? finding : { ...finding, remedies: undefined })),
    };
  }

  async #patientOf(found: Referred, client?: string, fingerprint?: string): Promise<ExamTarget> {
    const { name, definition } = found;
    if ('problem' in definition) throw new DeckError('no-command', definition.problem);
    const source =
      'entry' in definition
        ? { entry: await this.refs.machine.trustedEntry(definition.entry.id, fingerprint) }
        : {
            spec: 'own' in definition ? commandSpecOf(definition.own, {}) : { ...definition.launch, env: {} },
          };
    const seen = client ? await this.library.lastLaunch(name, client) : undefined;
    return { name, client, source, seen, configFindings: await this.#ofDefinition(found) };
  }

  async #examine(found: Referred, { client, fingerprint }: { client?: string; fingerprint?: string }) {
    if (this.#visitOf(found)?.examination.activity) return;
    const key = visitKey(found.name, found.client);
    const runs = runsOf(found);
    const waiting = {
      server: found.name,
      startedAs: '',
      startedAt: Date.now(),
      ladder: stepResultsOf({}, [], stepsFor('url' in runs ? runs.url : undefined)),
      findings: [],
    };
    const visit: Visit = { examination: { ...waiting, activity: 'Starting' }, cancel: new AbortController() };
    this.#visits.set(key, visit);
    const run = async () => {
      const [target, env] = await Promise.all([
        this.#patientOf(found, client, fingerprint),
        loginEnvironment(),
        this.onChange(),
      ]);
      return (await doctor()).examine(target, {
        ...{ paths: this.refs.own.paths, shell: { ...this.machine, env }, folder: homedir() },
        ...{
          timeoutMs: TIMEOUT_MS,
          signal: visit.cancel.signal,
          judgeInventory: this.library.judgeInventory,
        },
        onProgress: (examination) => {
          visit.examination = examination;
          void this.onChange();
        },
      });
    };
    await (visit.done = run().then(
      (result) => Object.assign(visit, result),
      (error: unknown) => {
        this.#visits.delete(key);
        if (!visit.cancel.signal.aborted) throw error;
      },
    ));
  }

  async #fix({ definition }: Referred, steps: EditStep[]) {
    const [{ Fix, OwnFix }, env] = await Promise.all([doctor(), loginEnvironment()]);
    const { own, machine } = this.refs;
    if ('entry' in definition)
      return new Fix(own.paths, await machine.entry(definition.entry.id), steps, env);
    if (!('own' in definition))
      throw new DeckError('cannot-edit', 'It is in no config, so there is nothing to edit');
    const { name } = definition.own;
    return new OwnFix(own.settings, name, steps, env, (fixed) => own.edit(name, fixed));
  }

  async #bundle(ref: ServerRef) {
    const found = await this.refs.find(ref);
    const { findings, examination } = await this.#chart(ref, found);
    // The instance's own failure is the better evidence, if it has one.
    const session = (found.session?.findings.length ? undefined : examination?.session) ?? found.session?.id;
    return this.transfers.failureBundle({
      ...{ findings, examination, env: this.#visitOf(found)?.env },
      journal: session && journalFile(this.refs.own.paths, session),
    });
  }
}

function runsOf({ definition }: Referred): ServerDiagnosis['runs'] {
  if ('problem' in definition) return definition;
  const {
    command,
    args = [],
    url,
  }: { command?: string; args?: string[]; url?: string } = 'own' in definition
    ? maskedLaunchOf(definition.own)
    : 'entry' in definition
      ? definition.entry
      : definition.launch;
  if (command !== undefined) return { commandLine: formatCommandLine({ command, args }) };
  return url === undefined ? { problem: 'It has neither a command nor a URL.' } : { url };
}
