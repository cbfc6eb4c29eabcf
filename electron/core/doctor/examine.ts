import { isDeepStrictEqual } from 'node:util';
import { DeckError } from '../../../shared/common/errors';
import type { ConfigEntry } from '../../../shared/configs/entries';
import { stepResultsOf, stepsFor, type Examination, type Progress } from '../../../shared/doctor/examination';
import { rootCauses, type Finding } from '../../../shared/doctor/finding';
import { maskUrl } from '../../../shared/masking/http';
import { Masker } from '../../../shared/masking/masker';
import type { ServerId } from '../../../shared/servers/identity';
import type { Launch } from '../../../shared/session/journal';
import { resolveEntry } from '../discovery/configs/resolve';
import type { Machine } from '../os/machine';
import { timeLimit } from '../os/timing';
import type { CommandSpec } from '../run/spawn-failure';
import { commandOnly, isUrlSpec, secretsOf, type ServerSpec, type UrlSpec } from '../run/spec';
import { specAsClient } from './as-client';
import { CommandExamination, type CommandExaminationOptions } from './command-examination';
import type { StepFinding } from './copy-examination';
import { narrow } from './narrow';
import { withWriters } from './stray-writers';
import { works } from './trial';

/** An experiment that neither answers nor exits gets this many times as long as the start that worked. */
const PATIENCE = 4;
const MIN_TRIAL_MS = 3000;

export interface ExamTarget {
  name: string;
  serverId: ServerId;
  /** An entry of a client's config, a URL, or a command with only its own variables. */
  source: { entry: ConfigEntry } | { spec: ServerSpec };
  /** What the passive rules say of its definition. */
  configFindings: Finding[];
  /** The client to imitate. Without one it starts as from the user's shell. */
  client?: string;
  /** How that client was last recorded starting it. */
  seen?: Launch;
  /** What the user gave in place of the definition's own. */
  given?: { env?: Record<string, string>; cwd?: string; url?: (spec: UrlSpec) => UrlSpec };
}

export interface ExamineOptions extends Pick<
  CommandExaminationOptions,
  'paths' | 'timeoutMs' | 'judgeInventory'
> {
  /** With the environment of the user's shell. */
  shell: Machine;
  /** The current project. */
  folder: string;
  signal?: AbortSignal;
  onProgress?: (examination: Examination) => void;
}

/** As it is written. Undefined for a command. */
function urlOf({ source }: ExamTarget): string | undefined {
  if ('spec' in source) return isUrlSpec(source.spec) ? source.spec.url : undefined;
  return source.entry.command === undefined ? source.entry.url : undefined;
}

function urlSpecOf(
  { source, given = {} }: ExamTarget,
  { shell, folder }: ExamineOptions,
): UrlSpec | undefined {
  const spec = 'spec' in source ? source.spec : resolveEntry(source.entry, shell, given.env, folder);
  return isUrlSpec(spec) ? (given.url?.(spec) ?? spec) : undefined;
}

function describeReach({ url, headers, acceptSelfSigned, caFile }: UrlSpec): string {
  const names = Object.keys(headers).join(', ');
  const trust = acceptSelfSigned ? 'its certificate unchecked' : caFile && `the authority in ${caFile}`;
  return [`At ${maskUrl(url)}`, ...[names, trust].flatMap((part) => (part ? `with ${part}` : []))].join(', ');
}

async function startsOf(target: ExamTarget, { shell, folder }: ExamineOptions) {
  const { client, seen, given = {} } = target;
  const source = 'spec' in target.source ? { spec: commandOnly(target.source.spec) } : target.source;
  const own = { ...('spec' in source && source.spec.env), ...given.env } as Record<string, string>;
  const inFolder = (spec: CommandSpec) => ({ ...spec, cwd: given.cwd ?? spec.cwd });
  const inShell = () =>
    inFolder(
      'entry' in source
        ? commandOnly(resolveEntry(source.entry, shell, own, folder))
        : { ...source.spec, cwd: source.spec.cwd ?? folder, env: { ...shell.env, ...own } },
    );
  if (!client) return { spec: inShell(), summary: "With your shell's environment" };
  const { spec, summary } = await specAsClient({ ...source, client, shell, given: own, folder, seen });
  return { spec: inFolder(spec), summary, inShell };
}

/** If it does start from the shell, finds out what the client fails to give it. */
async function compareWithShell(
  attempt: CommandExamination,
  inShell: () => CommandSpec,
  { shell, signal, timeoutMs }: ExamineOptions,
  report: (activity: string) => void,
): Promise<Finding[]> {
  const { spec: fails, client = '' } = attempt.options;
  let spec: CommandSpec;
  try {
    spec = inShell();
  } catch (error) {
    if (error instanceof DeckError) return [];
    throw error;
  }
  if (isDeepStrictEqual({ ...spec, env: { ...spec.env } }, { ...fails, env: { ...fails.env } })) return [];
  report('Trying it as your shell would');
  const startedAt = Date.now();
  if (!(await works(spec, timeLimit(timeoutMs, signal)))) return [];
  const { run } = attempt.copy.sessionContext.state;
  const trialMs = Math.max(MIN_TRIAL_MS, PATIENCE * (Date.now() - startedAt));
  const { findings } = await narrow({
    ...{ works: spec, fails, client, shell: shell.env },
    stderr: run.stderrTail,
    failedTwice: run.number > 1,
    trial: (tried) => works(tried, timeLimit(trialMs, signal)),
    onTrial: (launch, what) => report(`Experiment ${launch}: with ${what}`),
  });
  return findings;
}

/** Examines a copy of a server. Also gives the environment that the copy had, which must not be shown. */
export async function examine(
  target: ExamTarget,
  options: ExamineOptions,
): Promise<{ examination: Examination; env?: NodeJS.ProcessEnv }> {
  const { name, serverId, client, configFindings } = target;
  let url = urlOf(target);
  const about = {
    server: name,
    client,
    startedAt: Date.now(),
    startedAs: `It was not ${url ? 'contacted' : 'started'}`,
  };
  const ofConfig = configFindings.map((finding): StepFinding => ({ ...finding, step: 'config' }));
  const masker = new Masker();
  const shown = (done: Progress, found: StepFinding[], more: Partial<Examination>): Examination => {
    const causes = rootCauses([...ofConfig, ...found]);
    const findings = causes.map((finding) => ({ ...finding, step: undefined }));
    const examination = {
      ...about,
      ladder: stepResultsOf({ config: {}, ...done }, causes, stepsFor(url)),
      findings,
      ...more,
    };
    return JSON.parse(masker.json(JSON.stringify(examination), 'report')) as Examination;
  };
  if (ofConfig.some(({ severity }) => severity === 'error')) return { examination: shown({}, [], {}) };

  const onProgress = (done: Progress, activity: string) =>
    options.onProgress?.(shown(done, [], { activity }));
  const finished = ({ done, copy }: Pick<CommandExamination, 'done' | 'copy'>, findings: StepFinding[]) => {
    if (options.signal?.aborted) throw new DeckError('cancelled', 'The examination was cancelled');
    return shown(done, findings, { session: copy.supervisor.recorder.id });
  };

  const reach = url === undefined ? undefined : urlSpecOf(target, options);
  if (reach) {
    [url, about.startedAs] = [reach.url, describeReach(reach)];
    masker.learn(...secretsOf(reach));
    const { UrlExamination } = await import('./url-examination');
    const attempt = await new UrlExamination({
      ...options,
      name,
      serverId,
      spec: reach,
      client,
      onProgress,
    }).run();
    return { examination: finished(attempt, attempt.findings) };
  }

  const { spec, summary, inShell } = await startsOf(target, options);
  about.startedAs = summary;
  masker.learn({ ...options.shell.env, ...spec.env }, spec.args);
  const attempt = await new CommandExamination({
    ...options,
    name,
    serverId,
    spec,
    client,
    onProgress,
  }).run();
  const report = (activity: string) =>
    options.onProgress?.(shown(attempt.done, attempt.findings, { activity }));

  let { findings } = attempt;
  const { step } = attempt.broken ?? {};
  if (inShell && step && ['command', 'process', 'handshake', 'lists'].includes(step)) {
    const needs = await compareWithShell(attempt, inShell, options, report);
    // What the shell cures is all one fault, however it showed.
    const isCured = needs.some(({ severity }) => severity === 'error');
    const others = findings.filter((finding) => !isCured || finding.severity !== 'error');
    findings = [...needs.map((finding) => ({ ...finding, step })), ...others];
  }
  findings = await withWriters(findings, attempt, () => report('Finding the line that writes to stdout'));
  return { examination: finished(attempt, findings), env: spec.env };
}
