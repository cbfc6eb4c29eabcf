import { UNKNOWN_CLIENT } from '../../../shared/clients/identity';
import { CLIENTS } from '../../../shared/clients/registry';
import type { Progress, Step } from '../../../shared/doctor/examination';
import { EXAMINATION_RULES, type Observations } from '../../../shared/doctor/examination-rules';
import { applyRules, type Finding } from '../../../shared/doctor/finding';
import type { InventorySubject } from '../../../shared/doctor/inventory';
import { FRAMING_RULES } from '../../../shared/doctor/session/framing-rules';
import { DeckError } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import { diagnose } from '../../../shared/health/assess';
import { CAPABILITIES, LIST_KINDS, LISTS } from '../../../shared/inventory/lists';
import { programOf } from '../../../shared/processes/program';
import type { Connection } from '../connection/connection';
import { FreshCopy, type CopyOptions } from '../instances/fresh-copy';
import type { CommandSpec } from '../supervisor/spawn-failure';
import { settlesWithin } from '../timing';

import { findOpening } from './silence';

const WATCH_MS = 100;
/** Some servers leave a method that they do not know unanswered. */
const UNDECLARED_MS = 300;
const LOST_MS = 500;
/** After this long with no answer, other ways of asking are tried beside the wait. */
const SILENCE_MS = 3000;
/** At each stage of ending it, as in the SDK clients. */
const EXIT_GRACE_MS = 2000;

export interface ClimbOptions extends CopyOptions {
  spec: CommandSpec;
  client?: string;
  timeoutMs: number;
  judgeInventory: (subject: InventorySubject) => Promise<Finding[]>;
  onProgress: (done: Progress, activity: string) => void;
}

export type StepFinding = Finding & { step: Step };

/** A list that the handshake left out may be served all the same, and then clients never see it. */
async function askForUndeclared(connection: Connection): Promise<void> {
  const undeclared = CAPABILITIES.filter((name) => !connection.client.capabilities[name]);
  await Promise.allSettled(undeclared.map((name) => connection.request(`${name}/list`, {}, UNDECLARED_MS)));
}

/** Takes one copy up the ladder, as far as it goes. It calls no tool. */
export class Climb {
  readonly done: Progress = {};
  readonly copy: FreshCopy;
  findings: StepFinding[] = [];
  readonly #seen: Observations;
  #ofInventory: Finding[] = [];
  #lostSince?: number;
  #stepStartedAt = performance.now();

  constructor(
    readonly options: ClimbOptions,
    seen: Observations = {},
  ) {
    this.copy = new FreshCopy({ ...options, eofGraceMs: 0 });
    this.#seen = { ...seen, client: options.client };
  }

  get broken(): StepFinding | undefined {
    return this.findings.find(({ severity }) => severity === 'error');
  }

  /** Resolves to the climb that counts: a second one, if the probe was all that hung the first. */
  async run(): Promise<Climb> {
    const isSecond = this.#seen.answered === 'usual';
    try {
      const connection = await this.#connect();
      if (connection && !this.broken) await this.#list(connection);
      if (connection && !this.broken) await this.#end();
    } finally {
      await this.copy.close();
    }
    return !isSecond && this.#seen.answered === 'usual' ? new Climb(this.options, this.#seen).run() : this;
  }

  #note(step: Step, note?: string): void {
    const now = performance.now();
    this.done[step] = { ms: now - this.#stepStartedAt, note };
    this.#stepStartedAt = now;
  }

  /** A finding belongs to the step at which it first showed, unless it is about stdout. */
  #judge(step: Step): void {
    const situation = { ...this.copy.situation, client: this.options.client ?? UNKNOWN_CLIENT };
    const own = [...applyRules(EXAMINATION_RULES, this.#seen), ...this.#ofInventory];
    const earlier = new Map(this.findings.map(({ rule, step }) => [rule, step]));
    this.findings = diagnose(situation, own).map((finding) => ({
      ...finding,
      step:
        earlier.get(finding.rule) ?? (FRAMING_RULES.some(({ id }) => id === finding.rule) ? 'stdout' : step),
    }));
  }

  async #connect(): Promise<Connection | undefined> {
    const { spec, client, timeoutMs, onProgress } = this.options;
    const { launch } = CLIENTS.find(({ id }) => id === client) ?? {};
    const skipsProbe = launch !== undefined && !launch.opensWithProbe;
    onProgress(this.done, 'Waiting for the handshake');
    const era = skipsProbe || this.#seen.answered ? 'legacy' : undefined;
    const opening = this.copy.connect(spec, { timeoutMs, era });
    await this.#watch(opening);
    const opened = await opening;

    const { run } = this.copy.situation.digest;
    const spawnedAt = this.copy.supervisor.recorder.header.startedAt;
    this.done.command = { note: spec.command };
    this.done.process = run.spawn && { ms: run.startedAt - spawnedAt, note: `PID ${run.spawn.pid}` };
    this.done.stdout = {};
    if (opened.outcome !== 'connected') {
      const step = run.spawnError ? 'command' : opened.outcome === 'exited' ? 'process' : 'handshake';
      this.#note(step);
      this.#judge(step);
      return undefined;
    }
    this.#seen.refusedLegacy = launch?.opensWithProbe === false && opened.era === 'modern';
    // It was only slow.
    if (this.#seen.answered !== 'usual') this.#seen.answered = undefined;
    this.#note('handshake', opened.connection.client.protocolVersion);
    this.#judge('handshake');
    return opened.connection;
  }

  /** Ends the wait for a handshake as soon as it is clear that none will come. */
  async #watch(opening: Promise<unknown>): Promise<void> {
    const { spec, timeoutMs } = this.options;
    const over = new AbortController();
    // Copies of an installer would each download into one cache.
    const installs = ['package', 'image'].includes(programOf([spec.command, ...spec.args]).kind);
    const searchAt =
      installs || this.#seen.answered ? Infinity : Date.now() + Math.min(SILENCE_MS, timeoutMs / 4);
    let search: Promise<void> | undefined;
    let isHopeless = false;

    while (!isHopeless && !(await settlesWithin(opening, WATCH_MS))) {
      const { unfinishedStdout, connectedAt } = this.copy.situation.digest.run;
      if (connectedAt !== undefined) continue;
      if (Date.now() >= searchAt && !unfinishedStdout) {
        search ??= findOpening(spec, over.signal).then((answered) => {
          if (!answered || over.signal.aborted) return;
          this.#seen.answered = answered;
          isHopeless = true;
        });
      }
      isHopeless ||= this.#isAnswerLost();
    }
    over.abort();
    if (isHopeless) {
      const reason = 'No usable answer to the handshake';
      this.copy.supervisor.recorder.event({ type: 'handshake-failed', timedOut: true, reason });
      await this.copy.stop();
    }
    await search;
  }

  /** What looks like a lost answer may be a log of one that is about to come, so it has to last a while. */
  #isAnswerLost(): boolean {
    const { losses, faults, unfinishedStdout } = this.copy.situation.digest.run;
    const isUnreadable = faults['utf-16'] ?? faults['length-headers'] ?? faults['byte-order-mark'];
    const looksLost = losses.size > 0 || isUnreadable || unfinishedStdout?.start.startsWith('{');
    this.#lostSince = looksLost ? (this.#lostSince ?? Date.now()) : undefined;
    return Date.now() - (this.#lostSince ?? Infinity) >= LOST_MS;
  }

  async #list(connection: Connection): Promise<void> {
    const { name, client, timeoutMs, judgeInventory, onProgress } = this.options;
    onProgress(this.done, 'Listing');
    const reading = connection.inventory(timeoutMs);
    while (!(await settlesWithin(reading, WATCH_MS))) if (this.#isAnswerLost()) return this.#judge('lists');

    const inventory = await reading.catch((error: unknown) => {
      if (!(error instanceof DeckError)) throw error;
      this.#seen.listFailure = error.code === 'crashed' ? undefined : error.message;
    });
    if (inventory) await askForUndeclared(connection);
    const counts = LIST_KINDS.map((kind) =>
      plural(inventory?.lists[kind].items.length ?? 0, LISTS[kind].noun),
    );
    this.#note('lists', counts.filter((count, at) => at === 0 || !count.startsWith('0')).join(', '));
    this.#judge('lists');
    if (!inventory || this.broken) return;

    onProgress(this.done, 'Checking the schemas');
    this.#ofInventory = await judgeInventory({ inventory, server: name, client });
    this.#note('schemas');
    this.#judge('schemas');
  }

  /** Ends it as a client does, and records that as the tap would, so that the same rules judge it. */
  async #end(): Promise<void> {
    const { serving, recorder } = this.copy.supervisor;
    if (!serving?.process) return this.#judge('exit');
    this.options.onProgress(this.done, 'Waiting for it to exit');
    const { process: run, finished } = serving;
    await run.survey();
    recorder.event({ type: 'client-closed' });
    run.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (await settlesWithin(run.exited, EXIT_GRACE_MS)) break;
      recorder.event({ type: 'signal', signal });
      run.signal(signal);
    }
    await finished;
    this.#note('exit');
    this.#judge('exit');
  }
}
