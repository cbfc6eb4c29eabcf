import { baseName } from '../../processes/program';
import { isAbsolute } from '../config/paths';
import { quote, startupRule, type StderrReading } from './pattern';

/** The argument that a runtime made this path of. Java and Node complete what they are given. */
function argumentFor(path: string, { launch }: StderrReading): string | undefined {
  const words = launch ? [launch.command, ...launch.args] : [];
  const slashed = (text: string) => text.replaceAll('\\', '/');
  return words.find(
    (word) => word === path || slashed(path).endsWith(`/${slashed(word).replace(/^(\.\.?\/)+/, '')}`),
  );
}

const CHOOSE_RUNTIME =
  'Name a newer runtime by its absolute path in the entry, or put its folder first on PATH.';

/** The program, or something that it is made of, could not be loaded. */
export const LOADING_RULES = [
  startupRule({
    id: 'broken-package-cache',
    when: 'A file is missing from, or in the way in, the cache entry that `npx` or `uvx` runs the server from.',
    patterns: [
      /(?:ENOTEMPTY|ENOENT|Cannot find module).*?['"](?<name>[^'"]*[\\/]_npx[\\/][\da-f]+)/,
      /Cannot find (?:module|package) .* imported from (?<name>.*[\\/]_npx[\\/][\da-f]+)/,
      /^- (?<name>.*[\\/]_npx[\\/][\da-f]+)/,
      /failed to (?:read|open|deserialize|hardlink|copy).*(?:[\\/]uv[\\/](?:cache[\\/])?(?:archive|wheels|environments)-v\d|cache entry)/i,
    ],
    explain: ({ name }) => ({
      title: 'Broken package cache',
      cause: 'The cached copy of the package is incomplete, as happens when an install is cut short.',
      fix: `${name ? `Delete ${name}` : 'Run "uv cache clean"'}, then run the command once in a terminal. If it fails alike, the package itself lacks the file: pin an earlier version.`,
    }),
  }),
  startupRule({
    id: 'native-module-mismatch',
    when: 'A compiled add-on or shared library is missing, or was built for another runtime or system.',
    patterns: [
      /NODE_MODULE_VERSION \d+/,
      /error while loading shared libraries|cannot open shared object file|Library not loaded:|DLL load failed/,
      /version [`'](?:GLIBC|GLIBCXX|CXXABI)_[\d.]+' not found|undefined symbol: |UnsatisfiedLinkError|DllNotFoundException/,
      /\.(?:node|so)\b.*(?:invalid ELF header|file too short|wrong ELF class|incompatible architecture|not a valid Win32)/,
      /ERR_DLOPEN_FAILED|Module did not self-register|Could not locate the bindings file|No native build was found|Cannot find native binding|numpy\.dtype size changed/,
    ],
    explain({ line }, { text }) {
      const [built, needed] = [...text.matchAll(/NODE_MODULE_VERSION (\d+)/g)].map(([, number]) => number);
      return {
        title: 'Native module does not load',
        cause: needed
          ? `A native add-on was built for Node ABI ${built}, and the Node that ran it has ABI ${needed}.`
          : `A compiled library does not load on this runtime or system: ${quote(line)}.`,
        fix: /shared (?:libraries|object)|not loaded|GLIBC/.test(line)
          ? 'Install the system library that is named, or use a build made for this system.'
          : 'Rebuild or reinstall it with the runtime that the client uses ("npm rebuild" for Node), or name the runtime that built it by its absolute path.',
      };
    },
  }),
  startupRule({
    id: 'missing-entry-file',
    when: 'The runtime cannot find the script, archive or project that the command names.',
    patterns: [
      /can't open file '(?<name>[^']+)': \[Errno 2\]/,
      /Unable to access jarfile (?<name>.+)|^Error: Could not find or load main class /,
      /Can't open perl script "(?<name>[^"]+)": No such/,
      /^\S*ruby\S*: No such file or directory -- (?<name>.+) \(LoadError/,
      /^Could not open input file: (?<name>.+)/,
      /^\S*sh: (?:\d+: )?(?:cannot|can't) open (?:input file: )?(?<name>[^:]+)(?:: No such file|$)/,
      /^\S*sh: (?<name>[^:]+): No such file or directory/,
      /^stat (?<name>\S+\.go): no such file/,
      /The application (?:to execute does not exist: )?'(?<name>[^']+)'(?: does not exist|\.?$)/,
      /^error: Failed to spawn: `(?<name>[^`]+\.py)`/,
      /^npm (?:error|ERR!) enoent .*open '(?<name>[^']*package\.json)'/,
      /^error: Module not found "(?:file:\/\/)?(?<name>[^"]+)"/,
      /Cannot find module '(?<name>(?:[\\/]|[A-Za-z]:)[^']+)'(?! imported from .*\.\w+$)/,
      /No `pyproject\.toml` found|go\.mod file not found|Couldn't find a project to run|can't find '__main__' module/,
    ],
    explain({ name, line }, reading) {
      const given = name && argumentFor(name, reading);
      const isImport =
        /^Require stack:/m.test(reading.text) || reading.stderr.some((l) => /^\s+at file:/.test(l));
      if (isImport && !given) return false;
      const folder = reading.launch?.cwd ?? 'the folder that the client chose';
      const isRelative = given ? !isAbsolute(given) : !name || /package\.json$/.test(name);
      return {
        title: 'Entry file not found',
        cause: name ? `There is no file at ${name}.` : `It has nothing to run: ${quote(line)}.`,
        fix:
          given?.startsWith('~') === true
            ? 'No shell expands ~ here. Write the whole path.'
            : isRelative
              ? `It was looked for from ${folder}. Give an absolute path, and build the project if the file is build output.`
              : 'Correct the path, or build the project if the file is build output.',
      };
    },
  }),
  startupRule({
    id: 'wrong-runtime',
    when: 'The runtime is missing, too old, for another processor, or cannot load this kind of file.',
    patterns: [
      /\benv: ['‘"]?(?<name>[^:'’"]+)['’"]?: No such file/,
      /: (?<name>[^:]+): bad interpreter|bad interpreter: /,
      /Unknown file extension "\.[cm]?tsx?"|ERR_UNSUPPORTED_(?:TYPESCRIPT_SYNTAX|NODE_MODULES_TYPE_STRIPPING)/,
      /Cannot use import statement outside|Cannot use 'import\.meta' outside|Unexpected token '?export|ERR_REQUIRE_(?:ESM|ASYNC_MODULE)|is not defined in ES module scope|await is only valid in async functions and the top/,
      /exec format error|Bad CPU type|cannot execute binary file|incompatible architecture|no matching manifest for|EBADPLATFORM|BadImageFormatException/i,
      /ReferenceError: (?:fetch|Headers|Request|Response|Blob|File|crypto|AbortController|structuredClone|TextEncoder|globalThis|WebSocket|(?:Readable|Writable|Transform)Stream|Bun|Deno) is not defined/,
      /Cannot find module 'node:|ERR_UNKNOWN_BUILTIN_MODULE|ERR_UNSUPPORTED_ESM_URL_SCHEME.*node:|^\S*node(?:\.exe)?: bad option: --|SyntaxError: Unexpected token '?(?:\?\?=|\|\|=|&&=)|Invalid regular expression flags/,
      /TypeError: .*(?:\.(?:toSorted|toReversed|findLast|replaceAll|at)|Object\.(?:hasOwn|groupBy)|Promise\.withResolvers) is not a function|The requested module '(?:node:\w+|fs|util|module)' does not provide/,
      /No module named '?(?:tomllib|zoneinfo|dataclasses|asyncio|importlib\.metadata)\b|cannot import name '\w+' from '(?:typing|enum|datetime)'|future feature annotations is not defined/,
      /unsupported operand type\(s\) for \|: '(?:type|\w*GenericAlias)'|TypeError: 'type' object is not subscriptable/,
      /UnsupportedClassVersionError|You must install (?:or update )?\.NET|go\.mod requires go >=|Unable to locate a Java Runtime|No interpreter found for Python|requires a different Python|does not satisfy Python|incompatible with the project's Python|(?:error|ERR!) code EBADENGINE/,
      /\b(?:requires?|needs?) (?:at least )?(?:Node(?:\.js)?|Python|Java) (?:version )?(?:>=? ?|v)?\d|\b(?:Node(?:\.js)?|Python|Java) (?:version )?(?:>=? ?|v)?[\d.]+\+? (?:or \w+ )?is (?:required|not supported|too old)/i,
      /^(?:pyenv|asdf|mise|nodenv|volta)\b.*(?:is not installed|command not found)|^No version is set for command/i,
      /SyntaxError: /,
    ],
    isInCode: true,
    explain({ name, line }, { stderr }) {
      if (name || /bad interpreter/.test(line))
        return {
          title: 'Interpreter not found',
          cause: `Its #! line asks for ${name ?? 'an interpreter'}, which is not to be found where it was started.`,
          fix: /\\r|\^M/.test(line)
            ? 'Save the script with Unix line ends.'
            : "Add the interpreter's folder to PATH in the entry, or reinstall the script. An absolute path to the script is not enough.",
        };
      const isSyntax = line.includes('SyntaxError');
      const file = stderr.find((text) => /^\S.*\.\w+:\d+$/.test(text)) ?? '';
      if (/file extension|TYPESCRIPT|STRIPPING/.test(line) || (isSyntax && /\.[cm]?ts:\d+$/.test(file)))
        return {
          title: 'TypeScript under plain Node',
          cause: 'This Node cannot run the TypeScript source that it was given.',
          fix: 'Point the entry at the built JavaScript, or run the source with tsx.',
        };
      if (/outside|export$|export'|ERR_REQUIRE|ES module scope|await is only/.test(line))
        return {
          title: 'ES module and CommonJS mixed',
          cause: `A file was loaded as the wrong kind of module: ${quote(line)}.`,
          fix: 'Make "type" in package.json, or the .mjs or .cjs ending, match the code. To require() an ES module takes Node 20.19 or later.',
        };
      if (/format|CPU type|binary file|architecture|manifest|EBADPLATFORM/i.test(line))
        return {
          title: 'Built for another system',
          cause: `The program is not made for this processor or system: ${quote(line)}.`,
          fix: 'Install the build for this machine. If it is a script, give it a #! line.',
        };
      // Published code parses, so a syntax error in it means a runtime that is older than the code.
      const culprit = stderr.findLast((text) => /^\s+File "/.test(text)) ?? file;
      const isPublished = /node_modules|site-packages/.test(culprit) && !/JSON|provide an export/.test(line);
      if (isSyntax && !isPublished && !/[?|&]{2}=|flags|future feature|'node:/.test(line)) return false;
      return {
        title: 'Wrong runtime version',
        cause: `The runtime that started it is not the one that the code needs: ${quote(line)}.`,
        fix: CHOOSE_RUNTIME,
      };
    },
  }),
  startupRule({
    id: 'missing-module',
    when: 'The server imports a module, package or class that its runtime cannot find.',
    patterns: [
      /No module named '?(?<name>[\w.]+)/,
      /Cannot find (?:module|package) ['"](?<name>[^'"]+)['"]/,
      /(?:Module not found|Could not resolve:?|Could not find a matching package for|(?:Relative import path|Import)(?= "[^"]+" not)) ['"](?:file:\/\/)?(?<name>[^'"]+)['"]/,
      /Directory import '(?<name>[^']+)' is not supported|ERR_PACKAGE_PATH_NOT_EXPORTED/,
      /(?:NoClassDefFoundError|ClassNotFoundException): (?<name>[\w./$]+)/,
      /Could not load file or assembly '(?<name>[^,']+)/,
      /(?:no required module provides package|cannot load such file --|Can't locate(?= \S+ in @INC)) (?<name>[^\s;]+)/,
      /cannot import name '|does not provide an export named|attempted relative import/,
    ],
    isInCode: true,
    explain({ name, line }, { launch }) {
      if (name?.startsWith('mcp.server.fastmcp') === true)
        return {
          title: 'Written for Python SDK 1',
          cause: 'It imports mcp.server.fastmcp, which version 2 of the Python SDK no longer has.',
          fix: 'Upgrade the server, or hold the SDK back: add --with "mcp<2" after uvx, or pin mcp<2 in the project.',
        };
      if (!name)
        return {
          title: 'Import does not resolve',
          cause: `An import does not fit what is installed: ${quote(line)}.`,
          fix: /relative import/.test(line)
            ? 'Start it as a module, with python -m PACKAGE.'
            : 'Install the version of that dependency which the server was written for, or correct the import.',
        };
      const runner = baseName(launch?.command ?? '');
      const python =
        runner === 'uvx'
          ? 'Add --with and the package that provides it after uvx.'
          : runner === 'uv'
            ? "Add --project with the project's folder after uv run, and check that the project depends on it."
            : "Name the Python of the project's virtual environment by its absolute path, or install the package for this one.";
      const other = /^(\.|[\\/]|[A-Za-z]:)/.test(name)
        ? 'Build the project again, or correct the import. An ES module must give the file ending.'
        : "Install the project's dependencies, and check that this is among them.";
      return {
        title: 'Missing module',
        cause: `It needs the module ${name}, which its runtime cannot find.`,
        fix: line.includes('No module named') ? python : other,
      };
    },
  }),
  startupRule({
    id: 'missing-program',
    when: 'The server, or the script that starts it, runs another program that is not on its PATH.',
    patterns: [
      /sh: (?:(?:line )?\d+: )?(?:exec: )?(?<name>[^\s:]+): (?:command )?not found/,
      /: (?:(?:line )?\d+: )(?:exec: )?(?<name>[^\s:]+): (?:command )?not found/,
      /command not found: (?<name>\S+)/,
      /'(?<name>[^']+)' is not recognized as /,
      /\bspawn(?:Sync)? (?<name>\S+) ENOENT/,
      /"(?<name>[^"]+)": executable file not found in/,
      /(?:Failed to spawn: `|Cannot run program ")(?<name>[^`"]+)/,
    ],
    explain: ({ name }) => ({
      title: 'A program it runs is missing',
      cause: `It runs ${name}, which is not on its PATH.`,
      fix: `Install ${name}, or add its folder to PATH in the entry.`,
    }),
  }),
];
