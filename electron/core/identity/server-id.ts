import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { asObject, asString } from '../../../shared/common/json';
import { MASK } from '../../../shared/masking/names';
import { baseName, programOf, UNKNOWN_VALUE } from '../../../shared/processes/program';
import { serverIdOf, type ServerId } from '../../../shared/servers/identity';
import { attempt } from '../os/attempt';
import { expandHome } from '../os/paths';

/** Folders within a project. They go by name alone, since a rebuild removes them for a while. */
const INNER_FOLDER = /^(dist|build|out|lib|src|bin|target|release|debug|\.?venv|scripts|libs|net\d+\.\d+)$/i;
/** A program here was installed, so where it is says nothing of what it is. */
const INSTALLED =
  /^\/(usr|bin|nix|snap|opt\/homebrew)\/|[\\/](\.local|\.cargo|go|\.nvm[\\/].*|node_modules)[\\/]\.?bin[\\/]/;
const IN_PACKAGE = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/.][^\\/]*)/;
/** These run the project in their working directory. */
const PROJECT_RUNNERS = /^(uv|poetry|pipenv|pdm|hatch|go|cargo|dotnet|swift|mix|make|just|mvnw?|gradlew?)$/;
const FOLDER_OPTION = /^(-C|--(directory|project|prefix|dir|cwd))$/;
const SOURCE_FILE = /\.(py|[cm]?[jt]s|rb|go|jar|csproj)(:\w+)?$|Cargo\.toml$/;
const IN_VENV = /(^|[\\/])\.?venv[\\/](bin|Scripts)[\\/]/;
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const URL_BRIDGES = /^(mcp-remote|mcp-proxy|supergateway)$/;
/** Options of `ssh` and `docker exec` that take a value. */
const RELAY_OPTION = /^(-[eFJlopuw]|--(env|env-file|user|workdir))$/;
/** A long run of letters and digits, or a UUID. The value of an option that we do not know can be taken for the program. */
const LIKE_A_KEY = /(?=[a-z]*\d)[a-z\d]{20}|[\da-f]{8}(-[\da-f]{4}){3}|=/i;

const pathFrom = (from: string | undefined, path: string) =>
  isAbsolute(path) ? resolve(path) : from ? resolve(from, path) : undefined;

function valueOf(option: RegExp, words: string[]): string | undefined {
  const parts = words.flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/s, 2) : word));
  const at = parts.findIndex((part) => option.test(part));
  return at === -1 ? undefined : parts[at + 1];
}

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

/** A package, image or command, without its version. Nothing, if it may be or hold a secret. */
function publishedName(subject: string): string | undefined {
  const name = subject
    .replace(/(?<=^[\w+]+:\/\/)[^/]*@/, '')
    .replace(/(?<=.)(?:[@#[?].*|[=<>~!]=.*)$/, '')
    .replace(/(?<=.):[\w.-]+$/, '');
  return LIKE_A_KEY.test(name) ? undefined : name;
}

const originOfUrl = (url: string) => attempt(() => new URL(url).origin);

/** The server behind a program that only relays to one. */
function relayedTo(program: string, args: string[]): string | undefined {
  if (URL_BRIDGES.test(program)) return originOfUrl(args.find((arg) => /^https?:\/\//.test(arg)) ?? '');
  const operands = args.filter((arg, at) => !arg.startsWith('-') && !RELAY_OPTION.test(args[at - 1] ?? ''));
  const [first = '', second = ''] = operands;
  if (program === '@smithery/cli' && first === 'run') return publishedName(second);
  if (/^(docker|podman)$/.test(program) && first === 'exec') return publishedName(second);
  return program === 'ssh'
    ? publishedName(operands.find((one) => !/^[~./]/.test(one))?.replace(/.*@/, '') ?? '')
    : undefined;
}

/** The last step of a shell line is the server. Of those before it, only `cd` matters. */
function originOfShellLine(line: string, cwd: string | undefined): string | undefined {
  const steps = line
    .split(/&&|[;\n]/)
    .map((step) => [...step.matchAll(SHELL_WORD)].map(([word]) => word.replace(/["']/g, '')))
    .map((words) => words.map((word) => expandHome(word.replace(/^\$\{?HOME\b\}?/, '~'))))
    .filter((words) => words.length > 0);
  const folder = steps.reduce(
    (from, step) => (step.at(-2) === 'cd' ? pathFrom(from, step.at(-1) ?? '') : from),
    cwd,
  );
  const words = steps.at(-1) ?? [];
  return originOf(words.slice(words.findIndex((word) => !/^(exec$|\w+=)/.test(word))), folder);
}

/** The package, image or project that a command runs. Nothing, if that turns on a folder that is not known. */
function originOf(words: string[], cwd: string | undefined): string | undefined {
  const { kind, subject, args } = programOf(words);
  const program = baseName(subject);
  const isRunner = (word: string) => PROJECT_RUNNERS.test(baseName(word));
  // The words after a server's program are its own, and may have an option of the same name.
  const argsAreRunners = isRunner(subject) || kind === 'task' || (kind === 'script' && subject === 'run');
  const runnerWords = argsAreRunners ? words : words.slice(0, words.length - args.length);
  const runsProject = runnerWords.some(isRunner) || (program === 'docker' && args[0] === 'compose');
  const given = valueOf(FOLDER_OPTION, runnerWords);
  const folder = given === undefined ? cwd : pathFrom(cwd, SOURCE_FILE.test(given) ? dirname(given) : given);
  const ofFile = (path: string) => {
    const file = pathFrom(folder, path);
    return file && originOfFile(file);
  };
  const ofFolder = (path = '.') => ofFile(join(path, 'file'));
  const ofProgram = (name?: string) => name && (relayedTo(name, args) || name);

  // A masked password in a package's URL is left out with the rest of it.
  if (subject.includes(UNKNOWN_VALUE) || (kind !== 'package' && subject.includes(MASK))) return undefined;
  if (kind === 'task') return ofFolder();
  if (kind === 'script' && /^(npm|jsr):/.test(subject)) return ofProgram(publishedName(subject.slice(4)));
  if (kind === 'script') return ofFile(subject);
  if (kind === 'package') {
    const from = valueOf(/^--from$/, runnerWords) ?? subject;
    if (isAbsolute(from) || from.startsWith('.')) return ofFolder(from);
  }
  if (kind === 'package' || kind === 'image') return ofProgram(publishedName(subject));

  if (kind === 'module') {
    const top = subject.split('.')[0] ?? '';
    const isLocal = [top, `${top}.py`, join('src', top)].some(
      (path) => folder && existsSync(join(folder, path)),
    );
    const python = runnerWords.find((word) => IN_VENV.test(word));
    if (python) return ofFile(python);
    return isLocal || runsProject ? ofFolder() : subject;
  }
  if (/^(ba|z|da)?sh$/.test(program) && args.length > 1)
    return originOfShellLine(args.find((arg) => !arg.startsWith('-')) ?? '', folder);
  const goModule = program === 'go' ? args.find((arg) => /^\w[^\s:=]*\/[^\s:=]*@/.test(arg)) : undefined;
  if (goModule) return publishedName(goModule);
  if (/[\\/]/.test(subject) && !INSTALLED.test(subject) && !runsProject) return ofFile(subject);
  const source = args.find((arg) => SOURCE_FILE.test(arg) && !/\s/.test(arg));
  if (source !== undefined) return ofFile(source);
  return runsProject ? ofFolder() : ofProgram(publishedName(program));
}

type Started = { command: string; args: string[]; cwd?: string } | { url: string };

/** It leaves out versions, arguments and variables, so that a server stays the same through an upgrade or an edit. */
export function serverIdFor(name: string, started: Started): ServerId {
  const origin =
    'url' in started ? originOfUrl(started.url) : originOf([started.command, ...started.args], started.cwd);
  return serverIdOf(name, origin?.includes(UNKNOWN_VALUE) || origin?.includes(MASK) ? undefined : origin);
}
