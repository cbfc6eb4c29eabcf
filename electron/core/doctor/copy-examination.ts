import { UNKNOWN_CLIENT } from '../../../shared/clients/identity';
import { DeckError } from '../../../shared/common/errors';
import { plural } from '../../../shared/common/format';
import type { Progress, Step } from '../../../shared/doctor/examination';
import { EXAMINATION_RULES, type Observations } from '../../../shared/doctor/examination-rules';
import { applyRules, type Finding } from '../../../shared/doctor/finding';
import type { InventorySubject } from '../../../shared/doctor/inventory';
import { FRAMING_RULES } from '../../../shared/doctor/session/framing-rules';
import { diagnose } from '../../../shared/health/assess';
import { CAPABILITIES, LIST_KINDS, LISTS } from '../../../shared/inventory/lists';
import type { Connection } from '../connection/connection';
import { FreshCopy, type CopyOptions } from '../instances/fresh-copy';
import { settlesWithin } from '../os/timing';

export const WATCH_MS = 100;
/** Some servers leave a method that they do not know unanswered. */
const UNDECLARED_MS = 300;

export interface CopyExaminationOptions<Spec> extends CopyOptions {
  spec: Spec;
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

/** What examining a command and a URL share: start a copy, read its lists and apply the rules. It calls no tool. */
export abstract class CopyExamination<Spec> {
  readonly done: Progress = {};
  readonly copy: FreshCopy;
  findings: StepFinding[] = [];
  protected readonly seen: Observations;
  #ofInventory: Finding[] = [];
  #stepStartedAt = performance.now();

  constructor(
    readonly options: CopyExaminationOptions<Spec>,
    seen: Observations = {},
  ) {
    this.copy = new FreshCopy({ ...options, trial: true, eofGraceMs: 0, pty: options.client === undefined });
    this.seen = { ...seen, client: options.client };
  }

  get broken(): StepFinding | undefined {
    return this.findings.find(({ severity }) => severity === 'error');
  }

  /** Whether there is no use in waiting for an answer any longer. */
  protected isAnswerLost(): boolean {
    return false;
  }

  /** What requests beside the copy's own have shown. */
  protected probed(): Finding[] {
    return [];
  }

  protected note(step: Step, note?: string): void {
    const now = performance.now();
    this.done[step] = { ms: now - this.#stepStartedAt, note };
    this.#stepStartedAt = now;
  }

  /** A finding belongs to the step at which it first showed, unless it is about stdout. */
  protected judge(step: Step): void {
    const sessionContext = { ...this.copy.sessionContext, client: this.options.client ?? UNKNOWN_CLIENT };
    const own = [...applyRules(EXAMINATION_RULES, this.seen), ...this.#ofInventory, ...this.probed()];
    const earlier = new Map(this.findings.map(({ rule, step }) => [rule, step]));
    const isOfStdout = (rule: string) => this.done.stdout && FRAMING_RULES.some(({ id }) => id === rule);
    this.findings = diagnose(sessionContext, own).map((finding) => ({
      ...finding,
      step: earlier.get(finding.rule) ?? (isOfStdout(finding.rule) ? 'stdout' : step),
    }));
  }

  protected async list(connection: Connection): Promise<void> {
    const { name, client, timeoutMs, judgeInventory, onProgress } = this.options;
    onProgress(this.done, 'Listing');
    const reading = connection.inventory(timeoutMs);
    while (!(await settlesWithin(reading, WATCH_MS))) if (this.isAnswerLost()) return this.judge('lists');

    const inventory = await reading.catch((error: unknown) => {
      if (!(error instanceof DeckError)) throw error;
      this.seen.listFailure = error.code === 'crashed' ? undefined : error.message;
    });
    if (inventory) await askForUndeclared(connection);
    const counts = LIST_KINDS.map((kind) =>
      plural(inventory?.lists[kind].items.length ?? 0, LISTS[kind].noun),
    );
    this.note('lists', counts.filter((count, at) => at === 0 || !count.startsWith('0')).join(', '));
    this.judge('lists');
    if (!inventory || this.broken) return;

    onProgress(this.done, 'Checking the schemas');
    this.#ofInventory = await judgeInventory({ inventory, server: name, client });
    this.note('schemas');
    this.judge('schemas');
  }
}
