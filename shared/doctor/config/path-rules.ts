import { formatWords } from '../../servers/command-line';
import type { Rule, Verdict } from '../finding';
import {
  EARLY_END,
  isPlainPath,
  located,
  NO_ENTRY_FILE,
  scriptFile,
  setWord,
  valueOf,
  type EntryFacts,
} from './facts';
import {
  foldersOf,
  hasFolder,
  isAbsolute,
  isInside,
  parentOf,
  programAt,
  programIn,
  variableIn,
  within,
} from './paths';
import { isCommandLine } from './shape-rules';

/** Where installers put programs, which a client's PATH may have though ours does not. */
const USUAL_FOLDERS = [
  '/usr/local/bin',
  '/usr/bin',
  '/bin',
  '/opt/homebrew/bin',
  '.local/bin',
  '.cargo/bin',
  '.bun/bin',
  'go/bin',
];
const BUILD_OUTPUT = /^(.*)[\\/](dist|build|out|target)[\\/]/;
/** A checkout or a copy writes sources and output moments apart. */
const BUILD_SLACK_MS = 2000;
const PROTECTED_FOLDERS = [
  'Desktop',
  'Documents',
  'Downloads',
  'Library/Mobile Documents',
  'Library/CloudStorage',
];
/** Set in a quarantine attribute once the user has agreed to open the file. */
const USER_APPROVED = 0x40;

function commandPath(facts: EntryFacts): string | undefined {
  const [command = ''] = facts.words;
  return hasFolder(command) && !isCommandLine(facts) ? located(facts, command, 0) : undefined;
}

const isMissing = ({ host }: EntryFacts, path: string | undefined): path is string =>
  path !== undefined && host.files.kindOf(path) === 'missing';

/** A missing folder is the one cause of all that would be in it. */
const lacksFolder = (facts: EntryFacts) => isMissing(facts, facts.startsIn) || isMissing(facts, facts.runsIn);

function relativePath(facts: EntryFacts): Verdict | undefined {
  const { entry, client, label, words, script, folderAt, program, startsIn, host, habits, show } = facts;
  const mayUseCwd = entry?.cwd !== undefined && !habits.ignoresCwd;
  if (!entry || startsIn || mayUseCwd || entry.project || entry.scope === 'extension' || isCommandLine(facts))
    return undefined;
  const isRelative = (path = '') => isPlainPath(path, host) && !isAbsolute(path);
  const needed = folderAt ?? script?.at;
  const at =
    hasFolder(words[0] ?? '') && isRelative(words[0])
      ? 0
      : needed !== undefined && isRelative(valueOf(words[needed]))
        ? needed
        : undefined;
  const startsAtRoot = client?.launch?.cwd === 'root';
  const where = startsAtRoot
    ? `${label} starts servers in a system folder`
    : `the working directory depends on where ${label} is opened`;

  if (at === undefined) {
    const needsProject =
      program.kind === 'task' && folderAt === undefined && /^(start|run)$/.test(words[1] ?? '');
    const other =
      startsAtRoot && folderAt === undefined && program.kind !== 'image'
        ? words.findIndex((word) => /^\.\.?([\\/]|$)/.test(valueOf(word)))
        : -1;
    if (!needsProject && other === -1) return undefined;
    return {
      severity: 'warning',
      title: 'It depends on the working directory',
      cause: `${needsProject ? `The script "${program.subject}" is looked up in the working directory` : `${words[other]} is a relative path`}, but ${where}.`,
      fix: needsProject
        ? "Name the project's folder with --prefix, or run the server's file by its absolute path."
        : 'Write the absolute path.',
      ...show(needsProject ? 0 : other),
    };
  }

  const path = at === script?.at ? script.path : valueOf(words[at]);
  const meant = [entry.cwd && facts.expand(entry.cwd), parentOf(entry.file), host.home]
    .flatMap((folder) => (folder && isAbsolute(folder) ? within(folder, path) : []))
    .find((candidate) => /file|folder/.test(host.files.kindOf(candidate)));
  const isSure = startsAtRoot && isMissing(facts, within('/', path));
  const written = (at === 0 ? entry.command : entry.args[at - 1]) ?? '';
  return {
    severity: isSure ? 'error' : 'warning',
    title: 'A path is relative',
    cause: `${path} is a relative path, but ${where}${entry.cwd === undefined ? '' : ' and "cwd" is ignored'}.`,
    fix: meant ? `Write the absolute path: ${meant}` : 'Write the absolute path.',
    remedies: meant
      ? [
          {
            label: 'Use the absolute path',
            steps: [
              setWord(
                at,
                written.replace(path, () => meant),
              ),
            ],
          },
        ]
      : undefined,
    explains: [
      'cwd-ignored',
      ...(at === 0 ? ['command-not-found'] : isSure ? NO_ENTRY_FILE : ['missing-entry-file']),
    ],
    ...show(at),
  };
}

export const PATH_RULES: Rule<EntryFacts>[] = [
  {
    id: 'relative-path',
    severities: ['error', 'warning'],
    when: 'An entry outside any project has a relative path, and its client starts servers in a system folder or wherever it was opened.',
    check: relativePath,
  },
  {
    id: 'cwd-ignored',
    severities: ['warning'],
    when: 'An entry has `cwd`, and its client does not read that key.',
    check: ({ command, cwd, entry, habits, label, expand, show }) =>
      command !== undefined &&
      cwd !== undefined &&
      habits.ignoresCwd &&
      within(entry?.project ?? '', expand(cwd)) !== entry?.project && {
        severity: 'warning',
        title: '"cwd" is ignored',
        cause: `${label} does not read "cwd", so the server starts in another working directory.`,
        fix: "Use absolute paths, or the runner's own option, such as uv's --directory or npm's --prefix.",
        ...show({ field: 'cwd' }),
      },
  },
  {
    id: 'missing-folder',
    severities: ['error'],
    when: 'The working directory, or the folder given to an option such as `--directory`, does not exist.',
    check(facts) {
      const { command, cwd, startsIn, runsIn, folderAt, host, show } = facts;
      const isCwd =
        cwd !== undefined && startsIn !== undefined && /missing|file/.test(host.files.kindOf(startsIn));
      if (!command || (!isCwd && !(folderAt !== undefined && isMissing(facts, runsIn)))) return;
      return {
        severity: 'error',
        title: 'The working directory is missing',
        cause: `The working directory ${isCwd ? startsIn : runsIn} does not exist.`,
        fix: 'Correct the path, or create the folder.',
        explains: isCwd ? ['cwd-not-found'] : EARLY_END,
        ...show(isCwd ? { field: 'cwd' } : (folderAt ?? 0)),
      };
    },
  },
  {
    id: 'missing-command-file',
    severities: ['error'],
    when: 'The command is a path at which there is no program, or a file without execute permission.',
    check(facts) {
      const { host, show } = facts;
      const path = commandPath(facts);
      if (!path || lacksFolder(facts)) return;
      const file = programAt(path, host);
      if (file)
        return (
          host.platform !== 'win32' &&
          host.files.kindOf(file) === 'file' &&
          !host.files.isExecutable(file) && {
            severity: 'error',
            title: 'The command is not executable',
            cause: `The command ${file} is not executable: it lacks execute permission.`,
            fix: `Run ${formatWords(['chmod', '+x', file])}, or start it through its interpreter.`,
            explains: ['not-executable'],
            ...show(0),
          }
        );
      const name = path.slice(parentOf(path).length + 1);
      const other = programIn(
        foldersOf(variableIn(host.env, 'PATH', host.platform), host).filter(isAbsolute),
        name,
        host,
      );
      // Another Python would lack the packages of the one that is gone.
      const isStandIn = other !== undefined && !/^python/i.test(name);
      return {
        severity: 'error',
        title: 'The command is not found',
        cause: `The command is not found: there is no program at ${path}.`,
        fix: isStandIn
          ? `Correct the path. Your PATH has ${other}.`
          : 'Correct the path, or build or install the program again.',
        remedies: isStandIn ? [{ label: `Use ${other}`, steps: [setWord(0, other)] }] : undefined,
        explains: ['command-not-found', 'not-executable'],
        ...show(0),
      };
    },
  },
  {
    id: 'command-not-installed',
    severities: ['error', 'warning'],
    when: "A bare command is in no folder of the entry's own PATH (an error), or is neither on your PATH nor where programs are usually installed.",
    check(facts) {
      const {
        words: [command = ''],
        env,
        entry,
        habits,
        host,
        expand,
        show,
      } = facts;
      if (
        !isPlainPath(command, host) ||
        hasFolder(command) ||
        isCommandLine(facts) ||
        entry?.scope === 'extension'
      )
        return;
      const own = foldersOf(expand(variableIn(env, 'PATH', host.platform) ?? ''), host);
      if (
        own.some((folder) => !isPlainPath(folder, host) || !isAbsolute(folder)) ||
        programIn(own, command, host)
      )
        return;
      const usual = entry ? USUAL_FOLDERS.map((folder) => within(host.home, folder)) : [];
      const found = programIn(
        [...foldersOf(variableIn(host.env, 'PATH', host.platform), host), ...usual],
        command,
        host,
      );
      // Claude Desktop adds folders of its own, and Windows looks in more places than PATH.
      const isOwnPathAll =
        own.length > 0 &&
        !habits.extendsPath &&
        host.platform !== 'win32' &&
        (!entry || facts.client?.launch?.startedFrom === 'terminal');
      if (found && !isOwnPathAll) return;
      return {
        severity: isOwnPathAll ? 'error' : 'warning',
        title: 'The command is not found',
        cause: `The command ${command} is not found in any folder of ${isOwnPathAll ? 'the PATH that the entry sets' : 'your PATH'}.`,
        fix: found
          ? `Add ${parentOf(found)} to that PATH.`
          : `Install ${command}, check its spelling, or give its absolute path.`,
        remedies: found
          ? [
              {
                label: 'Add its folder to PATH',
                steps: [{ type: 'set-variable', name: 'PATH', value: `${env.PATH}:${parentOf(found)}` }],
              },
            ]
          : undefined,
        explains: ['command-not-found'],
        ...show(0),
      };
    },
  },
  {
    id: 'entry-file-not-found',
    severities: ['error'],
    when: 'The file that the interpreter is to run does not exist.',
    check(facts) {
      const { script, cwd, habits, label, show } = facts;
      const file = scriptFile(facts);
      if (!script || !file || lacksFolder(facts)) return;
      // Node tries endings, and TypeScript's runners take x.js to mean x.ts.
      const isViaRunner = facts.words.slice(0, script.at).some((word) => /\b(tsx|ts-node|bun)\b/.test(word));
      const spellings = [file, `${file}.js`, ...(isViaRunner ? [`${file.replace(/\.js$/, '')}.ts`] : [])];
      if (!spellings.every((path) => isMissing(facts, path))) return;
      const [, project] = BUILD_OUTPUT.exec(file) ?? [];
      const ignoresCwd = cwd !== undefined && habits.ignoresCwd && !isAbsolute(script.path);
      const isUnbuilt =
        project !== undefined && !isMissing(facts, within(project, 'package.json')) && !ignoresCwd;
      return {
        severity: 'error',
        title: 'The entry file is missing',
        cause: `The entry file ${file} does not exist${ignoresCwd ? `, and ${label} ignores "cwd"` : ''}.`,
        fix: isUnbuilt
          ? `Build the project in ${project}, or correct the path.`
          : 'Correct the path, and make it absolute.',
        explains: [...NO_ENTRY_FILE, ...(ignoresCwd ? ['cwd-ignored'] : [])],
        ...show(script.at),
      };
    },
  },
  {
    id: 'missing-env-file',
    severities: ['warning'],
    when: 'The `envFile` of an entry does not exist.',
    check(facts) {
      const { entry, host, expand, show } = facts;
      const path = expand(entry?.envFile ?? '');
      const file = isAbsolute(path) ? path : entry?.project && within(entry.project, path);
      return (
        isPlainPath(path, host) &&
        isMissing(facts, file) && {
          severity: 'warning',
          title: 'The envFile is missing',
          cause: `The envFile ${file} does not exist, so the server gets none of its variables.`,
          fix: 'Create the file, or correct the path.',
          ...show({ field: 'envFile' }),
        }
      );
    },
  },
  {
    id: 'stale-build',
    severities: ['warning'],
    when: 'The server runs from a build folder, and a file in the `src` folder beside it is newer than all of the build.',
    check(facts) {
      const { files } = facts.host;
      const file = scriptFile(facts) ?? commandPath(facts) ?? '';
      const [output, project] = BUILD_OUTPUT.exec(file) ?? [];
      const builtAt =
        output && !/[\\/](node_modules|site-packages)[\\/]/.test(file) && facts.entry?.scope !== 'extension'
          ? files.changedAt(file)
          : undefined;
      const source = builtAt !== undefined && project ? files.newestCode(within(project, 'src')) : undefined;
      const isNewerThan = (time = 0) => source !== undefined && source.changedAt > time + BUILD_SLACK_MS;
      // An incremental build writes only the files that changed.
      if (!source || !isNewerThan(builtAt) || !isNewerThan(files.newestCode(parentOf(file))?.changedAt))
        return;
      const { evidence, location } = facts.show(facts.script?.at ?? 0);
      const dated = (path: string, time = 0) => `${new Date(time).toISOString()}  ${path}`;
      return {
        severity: 'warning',
        title: 'The build is older than its source',
        cause: `${source.file} changed after ${file} was built, so the server runs stale code.`,
        fix: `Run the build in ${project} again, then restart the server.`,
        evidence: [
          ...evidence,
          { title: 'Last changed', lines: [dated(file, builtAt), dated(source.file, source.changedAt)] },
        ],
        location,
      };
    },
  },
  {
    id: 'quarantined-command',
    severities: ['warning'],
    when: 'On macOS, the command is a downloaded file that is still in quarantine.',
    check(facts) {
      const file = facts.host.platform === 'darwin' ? commandPath(facts) : undefined;
      const mark = file && facts.host.files.quarantine(file);
      if (!file || !mark || parseInt(mark, 16) & USER_APPROVED) return;
      const { evidence, location } = facts.show(0);
      return {
        severity: 'warning',
        title: 'The command is in quarantine',
        cause: `macOS has ${file} in quarantine as a download, and Gatekeeper blocks it unless it is notarised.`,
        fix: `If you trust it, run ${formatWords(['xattr', '-d', 'com.apple.quarantine', file])}`,
        evidence: [...evidence, { title: 'com.apple.quarantine', lines: [mark] }],
        location,
      };
    },
  },
  {
    id: 'protected-folder',
    severities: ['hint'],
    when: "On macOS, a desktop client's server is in a folder that apps need permission to read, such as Documents.",
    check(facts) {
      const { client, label, host, script, runsIn, folderAt, entry, show } = facts;
      if (host.platform !== 'darwin' || client?.launch?.startedFrom !== 'desktop') return;
      const paths = [
        [0, commandPath(facts)],
        [script?.at, scriptFile(facts)],
        [folderAt, runsIn],
      ] as const;
      for (const [at, path] of paths) {
        const folder =
          path && PROTECTED_FOLDERS.map((name) => within(host.home, name)).find((it) => isInside(it, path));
        // A client that has read a project's config there has the permission.
        if (at === undefined || !folder || isMissing(facts, path) || isInside(folder, entry?.file ?? ''))
          continue;
        return {
          severity: 'hint',
          title: 'It is in a protected folder',
          cause: `macOS protects ${folder}, so the server fails with "Operation not permitted" unless ${label} may read it.`,
          fix: `Move the server elsewhere, or allow ${label} under System Settings, Privacy & Security, Files and Folders.`,
          ...show(at),
        };
      }
      return undefined;
    },
  },
];
