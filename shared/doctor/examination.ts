import type { Finding } from './finding';

export const STEPS = {
  config: 'Config',
  command: 'Command found',
  process: 'Process started',
  stdout: 'Clean stdout',
  handshake: 'Handshake',
  lists: 'Lists',
  schemas: 'Schemas',
  exit: 'Clean exit',
} as const;

export type Step = keyof typeof STEPS;

export interface Rung {
  step: Step;
  outcome: 'passed' | 'warning' | 'broken' | 'not reached';
  ms?: number;
  note?: string;
}

/** What the doctor learnt from a copy of its own. */
export interface Examination {
  server: string;
  /** The client whose way of starting it was imitated. */
  client?: string;
  startedAs: string;
  startedAt: number;
  ladder: Rung[];
  findings: Finding[];
  /** The recording of the copy. */
  session?: string;
  /** What it is doing now. Absent once it is done. */
  activity?: string;
}

export type Progress = Partial<Record<Step, Pick<Rung, 'ms' | 'note'>>>;

/** The ladder stops at the first step with an error. Hints leave a step passed. */
export function ladderOf(done: Progress, faults: { step: Step; severity: Finding['severity'] }[]): Rung[] {
  const steps = Object.keys(STEPS) as Step[];
  const has = (step: Step, severity: string) =>
    faults.some((fault) => fault.step === step && fault.severity === severity);
  const broken = steps.findIndex((step) => has(step, 'error'));
  return steps.map((step, at): Rung => {
    if (at === broken) return { step, outcome: 'broken', ms: done[step]?.ms };
    if ((broken !== -1 && at > broken) || !done[step]) return { step, outcome: 'not reached' };
    return { step, outcome: has(step, 'warning') ? 'warning' : 'passed', ...done[step] };
  });
}
