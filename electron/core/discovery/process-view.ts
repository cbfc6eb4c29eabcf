import { programOf, splitRetitled, type Program } from '../../../shared/processes/program';
import type { clientOfPaths } from '../../../shared/processes/recognise';
import {
  descendantsOf,
  processSource,
  tableOf,
  type ProcessDetails,
  type ProcessInfo,
  type ProcessSource,
  type ProcessTable,
} from '../processes/table';

/** A young process may still exec another program or retitle itself. */
const SETTLED_MS = 5000;

export interface Described extends ProcessDetails {
  program: Program;
  /** Whatever has been worked out about it that holds for its whole life. */
  notes: { servesMcp?: boolean; entryFile?: string; client?: { is: ReturnType<typeof clientOfPaths> } };
}

export const processKey = ({ pid, startKey }: ProcessInfo) => `p${pid}-${startKey}`;

/** The processes that discovery may look at, with their details read once each. */
export class ProcessView {
  table: ProcessTable = tableOf([]);
  #cache = new Map<number, { stamp: string; mayBeServer?: boolean; described?: Described }>();

  /** With `root`, only that process and its descendants are looked at. */
  constructor(
    readonly root: number | undefined,
    readonly source: ProcessSource = processSource,
  ) {}

  update(all: ProcessTable, now: number): void {
    this.table = this.root === undefined ? all : tableOf(descendantsOf(all, [this.root]));
    const earlier = this.#cache;
    this.#cache = new Map();
    for (const info of this.table.byPid.values()) {
      const stamp = now - info.startedAt < SETTLED_MS ? '' : `${info.startKey} ${info.name}`;
      const known = earlier.get(info.pid);
      this.#cache.set(info.pid, stamp && known?.stamp === stamp ? known : { stamp });
    }
  }

  candidates(): ProcessInfo[] {
    return [...this.table.byPid.values()].filter(({ pid }) => {
      const known = this.#cache.get(pid);
      return known && (known.mayBeServer ??= this.source.mayBeServer?.(pid) ?? true);
    });
  }

  async load(processes: ProcessInfo[]): Promise<void> {
    const missing = [...new Set(processes.map(({ pid }) => pid))].filter(
      (pid) => this.#cache.get(pid)?.described === undefined,
    );
    const details = missing.length > 0 ? await this.source.details(missing) : undefined;
    for (const pid of missing) {
      const [known, found = { argv: [] }] = [this.#cache.get(pid), details?.get(pid)];
      const argv = splitRetitled(found.argv);
      if (known) known.described = { ...found, argv, program: programOf(argv), notes: {} };
    }
  }

  /** Only after `load`. */
  describe({ pid }: ProcessInfo): Described {
    return this.#cache.get(pid)?.described ?? { argv: [], program: programOf([]), notes: {} };
  }
}
