import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join, resolve } from 'node:path';
import type { Program } from '../../../shared/processes/program';
import { attempt } from '../os/attempt';

const MAX_FILES = 2000;
const MAX_IMPORTS = 200;
const MAX_SCRIPT_BYTES = 2 ** 18;
const IMPORT =
  /(?:from |import |require\(|import\()['"](\.[^'"\n]+)['"]|^[ \t]*(?:from|import) \.?([A-Za-z_][\w.]*)/gm;
const SAME_LANGUAGE = [/\.[cm]?js$/, /\.[cm]?tsx?$/, /\.py$/];
const CODE_FOLDER = /^(dist|build|out|lib|src)$/;
const PROJECT_FILES = ['package.json', 'pyproject.toml', '__init__.py'];
const NOT_ITS_CODE =
  /^(\..*|node_modules|__pycache__|venv|site-packages|tests?|__tests__)$|\.(test|spec|d)\.\w+$/;

/** The file that a program starts from, if it is one on this machine. */
export function entryFileOf(
  { kind, subject }: Program,
  cwd?: string,
  executable?: string,
): string | undefined {
  const module = subject.replaceAll('.', '/');
  const candidates = {
    script: [subject, `${subject}.js`, join(subject, 'index.js')],
    module: ['', 'src'].flatMap((folder) => [
      join(folder, `${module}.py`),
      join(folder, module, '__main__.py'),
    ]),
    binary: [executable ?? subject],
  }[kind as string];
  for (const path of candidates ?? []) {
    try {
      const file =
        cwd === undefined && !isAbsolute(path) ? undefined : realpathSync(resolve(cwd ?? '', path));
      if (file && statSync(file).isFile()) return file;
    } catch {
      // Try the next.
    }
  }
  return undefined;
}

export interface FileSet {
  files: string[];
  /** The folders in which a change to the set would show. */
  folders: string[];
  /** The entry file is missing. */
  isIncomplete?: boolean;
}

/** The wanted files in and below a folder, without dependencies, tests and hidden files. */
export function walk(
  root: string,
  isWanted: (path: string) => boolean,
  isSkipped: (path: string) => boolean = () => false,
): FileSet {
  const found: FileSet = { files: [], folders: [root] };
  let seen = 0;
  for (const folder of found.folders) {
    for (const item of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, item.name);
      if (seen++ >= MAX_FILES) return found;
      if (NOT_ITS_CODE.test(item.name) || isSkipped(path)) continue;
      if (item.isDirectory()) found.folders.push(path);
      else if (isWanted(path)) found.files.push(path);
    }
  }
  return found;
}

/** A script and the files beside it that it imports, as far as a look at its text can tell. */
function withImports(entry: string): string[] {
  const files = new Set([entry]);
  for (const file of files) {
    const isSmall =
      files.size < MAX_IMPORTS && (attempt(() => statSync(file))?.size ?? Infinity) < MAX_SCRIPT_BYTES;
    const source = (isSmall && attempt(() => readFileSync(file, 'utf8'))) || '';
    for (const [, path, module] of source.matchAll(IMPORT)) {
      const stem = resolve(dirname(file), path ?? module?.replaceAll('.', '/') ?? '');
      const candidates = path
        ? [stem, `${stem}.js`, stem.replace(/(\.js)?$/, '.ts'), join(stem, 'index.js')]
        : [`${stem}.py`, join(stem, '__init__.py')];
      const found = candidates.find(
        (candidate) => SAME_LANGUAGE.some((pattern) => pattern.test(candidate)) && existsSync(candidate),
      );
      if (found) files.add(found);
    }
  }
  return [...files];
}

/**
 * The entry file, with the code in its folder if that is a build's output or a project, and otherwise with
 * what it imports. Logs and data never count, so a server cannot make itself stale.
 */
export function codeFilesOf(entry: string): FileSet {
  const folder = dirname(entry);
  const language = SAME_LANGUAGE.find((pattern) => pattern.test(extname(entry)));
  const ownsFolder =
    CODE_FOLDER.test(basename(folder)) || PROJECT_FILES.some((name) => existsSync(join(folder, name)));
  // An installed package is replaced whole, so its entry speaks for the rest.
  const isAlone = !language || /[\\/](node_modules|site-packages)[\\/]/.test(entry);
  const below = language && !isAlone && ownsFolder ? walk(folder, (path) => language.test(path)) : undefined;
  const files = below ? [...new Set([entry, ...below.files])] : isAlone ? [entry] : withImports(entry);
  // The folder above shows that the build's own has been deleted and made again.
  const above = CODE_FOLDER.test(basename(folder)) ? [dirname(folder)] : [];
  return {
    files,
    folders: [...above, ...(below?.folders ?? files.map((file) => dirname(file)))],
    isIncomplete: !existsSync(entry),
  };
}

/** Start times are known to a hundredth of a second at best. */
const CLOCK_SLACK_MS = 50;
const SETTLED_MS = 2000;

interface Dated {
  files: string[];
  /** Of the files and their folders. */
  times: Map<string, number>;
  isSettled: boolean;
}

const changedAtOf = (path: string) => attempt(() => statSync(path, { throwIfNoEntry: false })?.mtimeMs) ?? 0;

/** When servers' code changed. Which files that is gets worked out again only once one of them, or a folder, has. */
export class CodeDates {
  #earlier = new Map<string, Dated>();
  #round = new Map<string, Dated>();

  /** Starts a round, in which each entry is looked at once. Those that the last did not use are forgotten. */
  begin(): void {
    this.#earlier = this.#round;
    this.#round = new Map();
  }

  changedSince(entry: string, startedAt: number): { file: string; changedAt: number } | undefined {
    const dated = this.#round.get(entry) ?? this.#look(entry);
    this.#round.set(entry, dated);
    const now = Date.now();
    let newest: { file: string; changedAt: number } | undefined;
    for (const file of dated.files) {
      const changedAt = dated.times.get(file) ?? 0;
      // A date in the future says nothing of when the file changed.
      const isLater =
        changedAt > (newest?.changedAt ?? startedAt + CLOCK_SLACK_MS) && changedAt <= now + CLOCK_SLACK_MS;
      if (isLater) newest = { file, changedAt };
    }
    return newest;
  }

  #look(entry: string): Dated {
    const known = this.#earlier.get(entry);
    if (known?.isSettled && [...known.times].every(([path, time]) => changedAtOf(path) === time))
      return known;
    const listedAt = Date.now();
    // It fails while a build is replacing the folder. The next look will tell.
    const { files = [], folders = [] } = attempt(() => codeFilesOf(entry)) ?? {};
    const times = new Map([...files, ...folders].map((path) => [path, changedAtOf(path)]));
    // What changed while it was being listed may be missing from the list.
    const isSettled =
      files.length > 0 && [...times.values()].every((time) => Math.abs(listedAt - time) > SETTLED_MS);
    return { files, times, isSettled };
  }
}
