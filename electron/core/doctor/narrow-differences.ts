import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { dependsOnFolder, programOf } from '../../../shared/processes/program';
import type { CommandSpec } from '../run/spec';
import { foldersOf, locate, pathName, programsOf } from './narrow-programs';

/** One way in which the start that works differs from the one that fails. */
export interface StartDifference {
  /** `words`: the command and its arguments, which differ where they refer to a variable. */
  kind: 'variable' | 'folder' | 'cwd' | 'words';
  name: string;
  /** How likely it is to matter, where an ordinary variable is 1. */
  weight: number;
}

export interface StartPair {
  works: CommandSpec;
  fails: CommandSpec;
}

/** The weight of a difference that stderr names, which is tried first and alone. */
const NAMED = 10_000;
/** Tried earlier than most. It is kept low so that a wrong guess adds no launch to a search among 100. */
const SUSPECT = 8;
const UNLIKELY = 0.05;

const TERMINAL_VARIABLE =
  /^(_|SHLVL|(OLD)?PWD|PS\d|LS_?COLORS|COLORTERM|TERM(_\w+)?|LESS\w*|PAGER|EDITOR|VISUAL|HIST\w+|HOSTNAME|MAIL|(MAN|INFO)PATH|TMUX\w*|(LC|XDG|XPC|GTK|QT|GNOME|ITERM|VSCODE|npm|MCPDECK)_\w+)$/;

export const wordsOf = ({ command, args }: CommandSpec) => [command, ...args];

/** Whether a word is a relative path that leads somewhere only in the start that works. */
export function isFoundOnlyThere(word: string, { works, fails }: StartPair): boolean {
  const isIn = ({ cwd = '' }: CommandSpec) => existsSync(resolve(cwd, word));
  return !isAbsolute(word) && (word === '.' || (isIn(works) && !isIn(fails)));
}

function variables({ works, fails }: StartPair, said: Set<string>): StartDifference[] {
  const weightOf = (name: string) =>
    TERMINAL_VARIABLE.test(name) ? UNLIKELY : said.has(name) && /^[A-Z]\w\w/.test(name) ? NAMED : 1;
  return Object.keys({ ...works.env, ...fails.env })
    .filter((name) => name !== pathName(works) && works.env[name] !== fails.env[name])
    .map((name) => ({ kind: 'variable', name, weight: weightOf(name) }));
}

function folders({ works, fails }: StartPair, stderr: string[]): StartDifference[] {
  if (foldersOf(works).join() === foldersOf(fails).join()) return [];
  const complaints = stderr.filter((line) => /not found|ENOENT|No such file/.test(line));
  const named = complaints.flatMap((line) => line.match(/[\w.-]+/g) ?? []).slice(0, 50);
  const weights = new Map<string, number>();
  for (const program of [...programsOf(works), ...named]) {
    const there = locate(program, works);
    const here = locate(program, fails);
    if (there && there.file !== here?.file)
      weights.set(there.folder, Math.max(weights.get(there.folder) ?? 0, here ? SUSPECT : NAMED));
  }
  return foldersOf(works).map((name) => ({ kind: 'folder', name, weight: weights.get(name) ?? UNLIKELY }));
}

/** Every difference, the likeliest first. `stderr` is that of the start that fails. */
export function differencesOf(pair: StartPair, stderr: string[]): StartDifference[] {
  const { works, fails } = pair;
  const found = [...variables(pair, new Set(stderr.join(' ').match(/\w+/g))), ...folders(pair, stderr)];
  const folder = resolve(works.cwd ?? '');
  if (folder !== resolve(fails.cwd ?? '')) {
    const isSuspect =
      dependsOnFolder(programOf(wordsOf(works))) || works.args.some((word) => isFoundOnlyThere(word, pair));
    found.push({ kind: 'cwd', name: folder, weight: isSuspect ? SUSPECT : 1 });
  }
  if (wordsOf(works).join('\0') !== wordsOf(fails).join('\0'))
    found.push({ kind: 'words', name: "the arguments as your shell's variables fill them", weight: SUSPECT });
  return found.sort((a, b) => b.weight - a.weight);
}

/** The start that fails, with these differences taken over from the one that works. */
export function withDifferences({ works, fails }: StartPair, differences: StartDifference[]): CommandSpec {
  const namesOf = (wanted: StartDifference['kind']) =>
    differences.flatMap(({ kind, name }) => (kind === wanted ? name : []));
  const env = {
    ...fails.env,
    ...Object.fromEntries(namesOf('variable').map((name) => [name, works.env[name]])),
  };
  const added = foldersOf(works).filter((folder) => namesOf('folder').includes(folder));
  if (added.length > 0) env[pathName(fails)] = [...new Set([...added, ...foldersOf(fails)])].join(delimiter);
  const { command, args } = namesOf('words').length > 0 ? works : fails;
  return {
    kind: 'command',
    command,
    args,
    cwd: namesOf('cwd')[0] ?? fails.cwd,
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
  };
}
