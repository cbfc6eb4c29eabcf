import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { asObject, asString } from '../../../shared/common/json';
import { MASK } from '../../../shared/masking/names';
import { baseName, programOf, UNKNOWN_VALUE } from '../../../shared/processes/program';
import { serverIdOf, type ServerId } from '../../../shared/servers/identity';
import { attempt } from '../os/attempt';

/** Folders within a project. They go by name alone, since a rebuild removes them for a while. */
const INNER_FOLDER = /^(dist|build|out|lib|src|bin|target|release|debug|\.?venv|scripts)$/i;
/** A program here was installed, so where it is says nothing of what it is. */
const INSTALLED =
  /^\/(usr|bin|nix|snap|opt\/homebrew)\/|[\\/](\.local|\.cargo|go|\.nvm[\\/].*|node_modules)[\\/]\.?bin[\\/]/;
const IN_PACKAGE = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/.][^\\/]*)/;
/** These run the project in their working directory. */
const PROJECT_RUNNERS = /^(uv|poetry|pipenv|pdm|hatch|go|cargo|dotnet|swift|mix|make|just|mvnw?|gradlew?)$/;
const FOLDER_OPTION = /^(-C|--(directory|project|prefix|dir|cwd))$/;
const SOURCE_FILE = /\.(py|[cm]?[jt]s|rb|go|jar|csproj)(:\w+)?$|Cargo\.toml$/;
const SHELL_LINE = /^(?:cd\s+(["']?)(.+?)\1\s*(?:&&|;)\s*)?(?:exec\s+)?(.*)$/s;

type Started = { command: string; args: string[]; cwd?: string } | { url: string };

function projectOf(folder: string): string {
  const parent = dirname(folder);
  if (parent !== folder && INNER_FOLDER.test(basename(folder))) return projectOf(parent);
  return attempt(() => realpathSync.native(folder)) ?? folder;
}

function originOfFile(file: string): string {
  const [folder, folderName] = IN_PACKAGE.exec(file) ?? [];
  if (folder === undefined) return projectOf(dirname(file));
  const manifest = attempt(() => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as unknown);
  return asString(asObject(manifest).name) ?? folderName?.replace('\\', '/') ?? folder;
}

const withoutVersion = (subject: string) =>
  subject.replace(/(?<=:\/\/)[^/]*@/, '').replace(/(?<=.)(?:[@#[?].*|[=<>~!]=.*|:[\w.-]+)$/, '');

/** The package, image or project that a command runs. Nothing, if that turns on a folder that is not known. */
function originOf(words: string[], cwd: string | undefined): string | undefined {
  const { kind, subject, args } = programOf(words);
  const pathFrom = (from: string | undefined, path: string) =>
    isAbsolute(path) ? resolve(path) : from ? resolve(from, path) : undefined;
  const isRunner = (word: string) => PROJECT_RUNNERS.test(baseName(word));
  // The words after a server's program are its own, and may have an option of the same name.
  const runnerWords = isRunner(subject) ? words : words.slice(0, words.length - args.length);
  const runsProject = runnerWords.some(isRunner);
  const option = runnerWords.findIndex((word) => FOLDER_OPTION.test(word));
  const folder = option === -1 ? cwd : pathFrom(cwd, words[option + 1] ?? '');
  const ofFile = (path: string) => {
    const file = pathFrom(folder, path);
    return file && originOfFile(file);
  };
  const ofFolder = (path = '.') => ofFile(join(path, 'file'));

  if (subject.includes(UNKNOWN_VALUE) || subject.includes(MASK)) return undefined;
  if (kind === 'task') return ofFolder();
  if (kind === 'script') return ofFile(subject);
  if (kind === 'package' && (isAbsolute(subject) || subject.startsWith('.'))) return ofFolder(subject);
  if (kind === 'package' || kind === 'image') return withoutVersion(subject);

  if (kind === 'module') {
    const top = subject.split('.')[0] ?? '';
    const isLocal = [top, `${top}.py`, join('src', top)].some(
      (path) => folder && existsSync(join(folder, path)),
    );
    return isLocal || runsProject ? ofFolder() : subject;
  }
  if (/^(ba|z|da)?sh$/.test(baseName(subject)) && args.length > 1) {
    const [, , to = '.', line = ''] = SHELL_LINE.exec(args[1] ?? '') ?? [];
    return originOf(
      line.split(/\s+/).map((word) => word.replace(/["']/g, '')),
      pathFrom(folder, to),
    );
  }
  if (/[\\/]/.test(subject) && !INSTALLED.test(subject) && !runsProject) return ofFile(subject);
  const source = args.find((arg) => SOURCE_FILE.test(arg) && !/\s/.test(arg));
  if (source !== undefined) return ofFile(source);
  return runsProject ? ofFolder() : baseName(subject);
}

/** It leaves out versions, arguments and variables, so that a server stays the same through an upgrade or an edit. */
export function serverIdFor(name: string, started: Started): ServerId {
  const origin =
    'url' in started
      ? attempt(() => new URL(started.url).origin)
      : originOf([started.command, ...started.args], started.cwd);
  return serverIdOf(name, origin?.includes(UNKNOWN_VALUE) ? undefined : origin);
}
