import { resolve } from 'node:path';
import type { EditStep, Remedy } from '../../../shared/configs/remedy';
import type { Finding } from '../../../shared/doctor/finding';
import { baseName } from '../../../shared/processes/program';
import { environmentOfShell } from '../os/environment';
import type { CommandSpec } from '../run/spec';
import { launchHabitsOf } from './as-client';
import {
  isFoundOnlyThere,
  withDifferences,
  wordsOf,
  type StartDifference,
  type StartPair,
} from './narrow-differences';
import {
  foldersOf,
  interpreterOf,
  isRuntime,
  locate,
  pathName,
  programsOf,
  versionOf,
} from './narrow-programs';

export interface ExperimentResult extends StartPair {
  client: string;
  /** The user's shell's environment, which is where a variable is copied from. */
  shell: NodeJS.ProcessEnv;
  needed: StartDifference[];
  /** Starts a copy, to see that a remedy works before it is offered. */
  tries: (what: string, spec: CommandSpec) => Promise<boolean>;
}

export type ExperimentFinding = Pick<Finding, 'rule' | 'title' | 'cause' | 'fix' | 'remedies'>;

const REFERENCE = /\$\{?(?:env:)?([A-Za-z_]\w*)/;
const list = (names: string[]) => new Intl.ListFormat('en-GB').format(names);

/** The failing start with every other kind of difference corrected, so that a remedy is tested alone. */
function fixedExcept(result: ExperimentResult, fixed: StartDifference['kind']): CommandSpec {
  return withDifferences(
    result,
    result.needed.filter(({ kind }) => kind !== fixed),
  );
}

/** Start-up files may print or read, so the wire waits on other descriptors until the server takes over. */
async function loginShellRemedy(
  { shell: { SHELL = '' }, fails }: ExperimentResult,
  isEnough: (env: NodeJS.ProcessEnv) => boolean,
): Promise<Remedy[]> {
  if (process.platform === 'win32' || !/^(ba|z|da|k)?sh$/.test(baseName(SHELL))) return [];
  const script = `exec "$0" -i -l +m -c 'exec "$@" <&8 >&9 8<&- 9>&-' "$0" "$@" 8<&0 9>&1 </dev/null >&2`;
  const words = ['/bin/sh', '-c', script, SHELL];
  if (!isEnough(await environmentOfShell([...words, '/bin/sh', '-c'], fails.env))) return [];
  return [{ label: 'Start it through your login shell', steps: [{ type: 'prefix-command', words }] }];
}

async function explainVariables(names: string[], result: ExperimentResult): Promise<ExperimentFinding> {
  const { works, fails, shell } = result;
  const { label } = launchHabitsOf(result.client);
  const harmful = names.filter((name) => works.env[name] === undefined);
  const wanted = names.filter((name) => !harmful.includes(name));
  const lacking = wanted.filter((name) => fails.env[name] === undefined);
  const unfilled = wanted.filter(
    (name) => fails.env[name] === '' || /^\$\{?\w+\}?$/.test(fails.env[name] ?? ''),
  );
  const wrong = wanted.filter((name) => !lacking.includes(name) && !unfilled.includes(name));
  const them = lacking.length > 1 ? 'them' : 'it';
  const causes: [string[], string][] = [
    [lacking, `It needs ${list(lacking)}. Your shell has ${them}; ${label} does not pass ${them} on.`],
    [
      unfilled,
      `It needs ${list(unfilled)}, which the entry leaves empty or fills from a variable that ${label} does not have.`,
    ],
    [
      wrong,
      `It starts with your shell's value of ${list(wrong)}, and not with the one that it gets from ${label}.`,
    ],
    [
      harmful,
      `It starts only without ${list(harmful)}, which it gets from ${label} and not from your shell.`,
    ],
  ];
  const canCopy = harmful.length === 0 && wanted.every((name) => shell[name] === works.env[name]);
  const copy: Remedy = {
    label: `Copy ${list(wanted)} from your shell`,
    steps: wanted.map((name) => ({ type: 'copy-variable', name })),
  };
  const hasAll = (env: NodeJS.ProcessEnv) => names.every((name) => env[name] === works.env[name]);
  return {
    rule: 'needs-variable',
    title: `${lacking.length + unfilled.length === names.length ? 'Needs' : 'Wrong'} ${list(names)}`,
    cause: causes.flatMap(([some, cause]) => (some.length > 0 ? cause : [])).join(' '),
    fix: [
      ...(wanted.length > 0
        ? [`Set ${list(wanted)} in the entry's environment to what your shell has.`]
        : []),
      ...(harmful.length > 0 ? [`Correct or remove ${list(harmful)} in the entry.`] : []),
    ].join(' '),
    remedies: canCopy ? [copy, ...(await loginShellRemedy(result, hasAll))] : [],
  };
}

function explainWords(_: string[], { works, fails, client }: ExperimentResult): ExperimentFinding {
  const changed = wordsOf(fails).filter((word, at) => word !== wordsOf(works)[at]);
  const names = [...new Set(changed.flatMap((word) => REFERENCE.exec(word)?.[1] ?? []))].filter(
    (name) => name in works.env,
  );
  const what = list(names) || 'a variable';
  return {
    rule: 'needs-variable',
    title: `Needs ${what}`,
    cause: `Its command line refers to ${what}, which your shell fills in and ${launchHabitsOf(client).label} does not.`,
    fix: 'Write the value into the entry in place of the reference.',
  };
}

/** A script's #! line looks its interpreter up on PATH again, so that is named too. */
async function absolutePathRemedy(result: ExperimentResult): Promise<Remedy[]> {
  const { works } = result;
  const file = locate(works.command, works)?.file;
  const name = interpreterOf(works);
  const interpreter = name && locate(name, works)?.file;
  const command = interpreter ?? file;
  if (!file || !command || command === works.command) return [];
  const spec = fixedExcept(result, 'folder');
  const script = interpreter ? [file] : [];
  if (
    !(await result.tries(`${command} by its absolute path`, {
      ...spec,
      command,
      args: [...script, ...spec.args],
    }))
  )
    return [];
  const steps = script.map((value): EditStep => ({ type: 'insert-argument', index: 0, value }));
  return [{ label: 'Use the absolute path', steps: [{ type: 'set-command', command }, ...steps] }];
}

async function explainFolders(folders: string[], result: ExperimentResult): Promise<ExperimentFinding> {
  const { works, fails } = result;
  const { label } = launchHabitsOf(result.client);
  const fixed = withDifferences(result, result.needed);
  const programs = programsOf(works).flatMap((name) => {
    const there = locate(name, fixed);
    const here = locate(name, fails)?.file;
    return there && folders.includes(there.folder) && there.file !== here
      ? { name, there: there.file, here }
      : [];
  });
  const name = pathName(fails);
  const isEnough = (env: NodeJS.ProcessEnv) =>
    folders.every((folder) => foldersOf({ ...fails, env }).includes(folder)) &&
    programs.every((program) => locate(program.name, { ...fails, env })?.file === program.there);
  const isTooLate = launchHabitsOf(result.client).extendsPath && programs.some(({ here }) => here);
  const setPath: EditStep = { type: 'set-variable', name, value: fixed.env[name] ?? '' };
  const remedies: Remedy[] = [
    ...(await absolutePathRemedy(result)),
    ...(isTooLate ? [] : [{ label: 'Set PATH in the entry', steps: [setPath] }]),
    ...(await loginShellRemedy(result, isEnough)),
  ];
  const fix = isTooLate
    ? `Name the program in ${list(folders)} by its absolute path, since ${label} searches an entry's PATH last.`
    : `Put ${list(folders)} first on PATH in the entry's environment.`;

  const missing = programs.filter(({ here }) => !here).map((program) => program.name);
  const runtime = programs.find((program) => isRuntime(program.name));
  if (runtime?.here) {
    const [good, bad] = await Promise.all([versionOf(runtime.there, works), versionOf(runtime.here, fails)]);
    return {
      rule: 'needs-runtime',
      title: `${label} finds another ${runtime.name}`,
      cause: `It starts with your shell's ${runtime.name} ${good} (${runtime.there}), and not with the ${runtime.name} ${bad} that ${label} finds (${runtime.here}).`,
      fix,
      remedies,
    };
  }
  const isLacking = folders.some((folder) => !foldersOf(fails).includes(folder));
  return {
    rule: 'needs-path',
    title: missing.length > 0 ? `${list(missing)} not on ${label}'s PATH` : 'Needs a folder on PATH',
    cause: `It needs ${missing.length > 0 ? `${list(missing)} from ` : ''}${list(folders)}, which your shell has on PATH and ${label} ${isLacking ? 'does not' : 'has too late'}.`,
    fix,
    remedies,
  };
}

async function explainCwd([cwd = '']: string[], result: ExperimentResult): Promise<ExperimentFinding> {
  const { label, readsCwd } = launchHabitsOf(result.client);
  const spec = fixedExcept(result, 'cwd');
  const absolute = (word: string) => (isFoundOnlyThere(word, result) ? resolve(cwd, word) : word);
  const command = /[\\/]/.test(spec.command) ? absolute(spec.command) : spec.command;
  const args = spec.args.map(absolute);
  const steps = args.flatMap((value, index): EditStep[] =>
    value === spec.args[index] ? [] : [{ type: 'set-argument', index, value }],
  );
  if (command !== spec.command) steps.push({ type: 'set-command', command });
  const isEnough = steps.length > 0 && (await result.tries('absolute paths', { ...spec, command, args }));

  const remedies: Remedy[] = isEnough ? [{ label: 'Use absolute paths', steps }] : [];
  if (readsCwd) remedies.unshift({ label: 'Set the working directory', steps: [{ type: 'set-cwd', cwd }] });
  else if (process.platform !== 'win32') {
    const words = ['/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd];
    remedies.push({ label: 'Change to that folder first', steps: [{ type: 'prefix-command', words }] });
  }
  return {
    rule: 'needs-cwd',
    title: 'Needs its working directory',
    cause: `It starts in ${cwd}, and not in ${resolve(result.fails.cwd ?? '')}, where ${label} starts it.`,
    fix: readsCwd
      ? `Set cwd to ${cwd} in the entry.`
      : `${label} ignores cwd in an entry, so ${isEnough ? 'make the paths in the entry absolute' : 'have the command change to that folder first'}.`,
    remedies,
  };
}

const EXPLAINERS = {
  folder: explainFolders,
  cwd: explainCwd,
  variable: explainVariables,
  words: explainWords,
};

/** One explanation for each kind of difference that is needed. */
export async function explainNeeded(result: ExperimentResult): Promise<ExperimentFinding[]> {
  const explanations: ExperimentFinding[] = [];
  for (const [wanted, explain] of Object.entries(EXPLAINERS)) {
    const names = result.needed.flatMap(({ kind, name }) => (kind === wanted ? name : []));
    if (names.length > 0) explanations.push(await explain(names.sort(), result));
  }
  return explanations;
}
