import { isContainer, membersOf, pathTo, type JsonNode } from '../../shared/common/json-outline';

/** Of one object or array, at a time. */
export const MEMBERS_STEP = 100;
const LINES_AT_FIRST = 150;
const LEVELS_AT_FIRST = 8;

export interface JsonLine {
  id: string;
  node: JsonNode;
  path: string;
  level: number;
  /** For an object or array. */
  count?: number;
  isOpen: boolean;
  /** On the line that stands for the members of `node` that are not shown yet. */
  left?: number;
}

/** How many members each open value shows, by where it starts. */
export type Opened = ReadonlyMap<number, number>;

/** Lays JSON text out as the lines of a tree. Each value's members are looked for once. */
export class JsonLayout {
  readonly #members = new Map<number, JsonNode[]>();

  constructor(
    readonly json: string,
    readonly root: JsonNode,
    readonly path: string,
  ) {}

  /** The upper levels, as far as they fit on a few screens. */
  openAtFirst(): Opened {
    const opened = new Map<number, number>();
    let [nodes, lines] = [[this.root], 0];
    for (let level = 0; level < LEVELS_AT_FIRST; level++) {
      nodes = nodes.flatMap((node) => {
        const members = this.#membersOf(node).slice(0, MEMBERS_STEP);
        if (members.length === 0 || lines + members.length > LINES_AT_FIRST) return [];
        lines += members.length;
        opened.set(node.start, MEMBERS_STEP);
        return members;
      });
    }
    return opened;
  }

  lines(opened: Opened): JsonLine[] {
    const lineOf = (node: JsonNode, path: string, level: number): JsonLine => ({
      ...{ id: String(node.start), node, path, level, isOpen: Boolean(opened.get(node.start)) },
      count: isContainer(this.json, node) ? this.#membersOf(node).length : undefined,
    });
    const [lines, waiting] = [[] as JsonLine[], [lineOf(this.root, this.path, 1)]];
    for (let line = waiting.pop(); line; line = waiting.pop()) {
      lines.push(line);
      if (!line.isOpen || !line.count || line.left) continue;
      const { node, path, level, count } = line;
      const shown = this.#membersOf(node).slice(0, opened.get(node.start));
      if (shown.length < count)
        waiting.push({ ...line, id: `${line.id}-rest`, level: level + 1, left: count - shown.length });
      for (const member of shown.reverse())
        waiting.push(lineOf(member, pathTo(path, member.key ?? ''), level + 1));
    }
    return lines;
  }

  #membersOf(node: JsonNode): JsonNode[] {
    const members = this.#members.get(node.start) ?? membersOf(this.json, node);
    this.#members.set(node.start, members);
    return members;
  }
}
