import type { ConfigHabits } from '../../clients/client';
import { groupBy } from '../../common/group-by';
import type { KeyPath } from '../../common/json';
import { formatOf } from '../../configs/formats';
import type { ConfigPart } from '../../configs/formats/format';
import type { Masker } from '../../masking/masker';
import { quoteLine, type QuotedEvidence } from './quote';

export interface ConfigFile {
  file: string;
  client: string;
  roots: string[][];
  isNamed?: true;
  /** Without a BOM. */
  text: string;
  /** The file's first bytes. */
  start: number[];
  /** Why it could not be read at all. */
  unreadable?: string;
}

export interface FileFacts extends ConfigFile {
  label: string;
  habits: ConfigHabits;
  document: ConfigDocument;
  isUtf16: boolean;
  isPlainJson: boolean;
  content?: unknown;
  error?: unknown;
}

/** Enough for a variable in an entry that keeps its fields one level down. */
const DEPTH_BELOW_ROOT = 4;
/** A misplaced root key is looked for this deep. */
const DEPTH_ELSEWHERE = 2;

export const followsRoot = (root: string[], path: KeyPath) =>
  root.every((key, at) => at >= path.length || key === '*' || key === path[at]);

/** A config file's text, and where the parts that concern servers are in it. */
export class ConfigDocument {
  #parts?: Map<string, ConfigPart[]>;

  constructor(
    readonly file: string,
    readonly text: string,
    readonly roots: string[][],
  ) {}

  /** By path. A repeated key has several. */
  get parts(): Map<string, ConfigPart[]> {
    if (this.#parts) return this.#parts;
    const isWanted = (path: KeyPath) =>
      path.length <= DEPTH_ELSEWHERE ||
      this.roots.some((root) => followsRoot(root, path) && path.length <= root.length + DEPTH_BELOW_ROOT);
    const parts = formatOf(this.file).outline(this.text, isWanted);
    return (this.#parts = groupBy(parts, ({ path }) => JSON.stringify(path)));
  }

  /** The line of the part at `path`, or of the nearest one that holds it. */
  quote(path: KeyPath, masker?: Masker): QuotedEvidence {
    for (let length = path.length; length > 0; length--) {
      const part =
        this.parts.get(JSON.stringify(path.slice(0, length)))?.at(-1) ?? this.#firstBelow(path, length);
      if (part) return quoteLine(this.file, this.text, part, masker);
    }
    return this.quoteAt(0);
  }

  quoteAt(start: number, end = start): QuotedEvidence {
    return quoteLine(this.file, this.text, { start, end });
  }

  /** TOML names a table only as the start of longer keys. */
  #firstBelow(path: KeyPath, length: number): ConfigPart | undefined {
    const start = `${JSON.stringify(path.slice(0, length)).slice(0, -1)},`;
    for (const [key, [part]] of this.parts) if (key.startsWith(start)) return part;
    return undefined;
  }
}
