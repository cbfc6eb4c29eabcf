import { resolve } from 'node:path';
import type { ConfigEntry } from '../../../shared/configs/entries';
import { tapPrefixLength } from '../../../shared/configs/tap-prefix';
import { dependsOnFolder } from '../../../shared/processes/program';
import {
  clientOfPaths,
  isKnownNonServer,
  runsEntry,
  SERVER_SOURCE,
  serverEvidence,
} from '../../../shared/processes/recognise';
import { attempt } from '../os/attempt';
import { entryFileOf } from '../processes/code-files';
import {
  ancestorsOf,
  childrenOf,
  descendantsOf,
  type ProcessInfo,
  type ProcessTable,
} from '../processes/table';
import { innermost, isWrapper } from '../processes/usage';
import { readBytes } from '../sessions/journal-reader';
import type { ExpectedProcess } from './configs/resolve';
import type { Described, ProcessView } from './process-view';

const SOURCE_BYTES_READ = 2 ** 19;

export interface FoundServer {
  /** The outermost of its processes: the one that its client started. */
  top: ProcessInfo;
  /** The outermost that shows what it is. */
  telling: ProcessInfo;
  entries: ConfigEntry[];
  evidence?: string;
}

export function clientOfProcess({ executable = '', argv, program, notes }: Described) {
  const paths = [executable, argv[0] ?? '', program.kind === 'script' ? program.subject : ''];
  return (notes.client ??= { is: clientOfPaths(paths) }).is;
}

/** Climbs from a process past the wrappers, and any tap, that exist only to start it. */
export function outermost(view: ProcessView, info: ProcessInfo): ProcessInfo {
  let top = info;
  for (const parent of ancestorsOf(view.table, info)) {
    const described = view.describe(parent);
    // A shell that is waiting for commands is a terminal, not a wrapper; PID 1 only adopts.
    const wraps =
      isWrapper(parent) &&
      parent.pid !== 1 &&
      childrenOf(view.table, parent).length === 1 &&
      described.argv.some((word, at) => at > 0 && !word.startsWith('-'));
    if (!wraps && tapPrefixLength(described.argv) === 0) break;
    top = parent;
  }
  return top;
}

function sourceServesMcp({ program, cwd }: Described): boolean {
  const file = (program.kind === 'script' || program.kind === 'module') && entryFileOf(program, cwd);
  const source = file && attempt(() => readBytes(file, { offset: 0, length: SOURCE_BYTES_READ }));
  // A larger file is a bundle, which holds the SDK whether or not it is a server.
  return !!source && source.length < SOURCE_BYTES_READ && SERVER_SOURCE.test(source.toString('latin1'));
}

/** For a process that no config accounts for. */
function ownEvidence(described: Described): string | undefined {
  if (isKnownNonServer(described.program)) return undefined;
  const byName = serverEvidence(described.program);
  return (
    byName ??
    (!clientOfProcess(described) && (described.notes.servesMcp ??= sourceServesMcp(described))
      ? 'Its source starts an MCP server'
      : undefined)
  );
}

/** The server itself, below its wrappers. Some of those are Node too: tsx, and npx on Windows. */
export function innermostOf(view: ProcessView, table: ProcessTable, info: ProcessInfo): ProcessInfo {
  return innermost(table, info, (candidate) => {
    const { program, argv } = view.describe(candidate);
    return (
      isWrapper(candidate) ||
      program.kind === 'package' ||
      /[\\/]tsx([\\/]dist[\\/]cli\.mjs)?$/.test(argv[1] ?? '')
    );
  });
}

function matchingEntries(view: ProcessView, info: ProcessInfo, expected: ExpectedProcess[]): ConfigEntry[] {
  const { program, cwd } = view.describe(info);
  const parentClient = () => {
    const parent = view.table.byPid.get(outermost(view, info).parent);
    return parent && clientOfProcess(view.describe(parent))?.client.id;
  };
  return expected
    .filter((candidate) => runsEntry(program, candidate.program))
    .filter(({ entry, program: configured, cwd: folder }) => {
      if (!dependsOnFolder(configured)) return true;
      return folder !== undefined && cwd !== undefined
        ? resolve(folder) === cwd
        : parentClient() === entry.client;
    })
    .map(({ entry }) => entry);
}

/** The servers among `candidates`, each with its wrappers and helpers folded in. Their ancestors must be loaded. */
export function findServers(
  view: ProcessView,
  candidates: ProcessInfo[],
  expected: ExpectedProcess[],
): FoundServer[] {
  const matches = new Map<ProcessInfo, FoundServer>();
  for (const info of candidates) {
    const described = view.describe(info);
    if (described.argv.length === 0 || info.pid === process.pid) continue;
    const entries = matchingEntries(view, info, expected);
    const evidence = entries.length === 0 ? ownEvidence(described) : undefined;
    if (entries.length > 0 || evidence)
      matches.set(info, { top: outermost(view, info), telling: info, entries, evidence });
  }

  return [...matches.values()]
    .filter(({ telling }) => !ancestorsOf(view.table, telling).some((ancestor) => matches.has(ancestor)))
    .map((server) => {
      // `npm exec` may hide what the process below it shows, and the reverse.
      const inner = descendantsOf(view.table, [server.telling.pid]).flatMap(
        (info) => matches.get(info) ?? [],
      );
      return { ...server, entries: inner.find(({ entries }) => entries.length > 0)?.entries ?? [] };
    });
}
