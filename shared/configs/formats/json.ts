import { parseTree, visit, type Node } from 'jsonc-parser';
import type { KeyPath } from '../../common/json';
import { parseJsonc } from '../../common/jsonc';
import { gapLike, insertion, type ConfigPart, type Format } from './format';

const spanOf = ({ offset, length }: Node) => ({ start: offset, end: offset + length });

/** Of two equal keys the last counts, as it does for every client. */
function nodeAt(text: string, path: KeyPath): Node | undefined {
  return path.reduce(
    (node, key) =>
      node?.type === 'array'
        ? node.children?.[Number(key)]
        : node?.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1],
    parseTree(text, [], { allowTrailingComma: true }),
  );
}

/** It builds no tree, which for a file of many megabytes would cost far more than the pass itself. */
function outline(text: string, isWanted: (path: KeyPath) => boolean): ConfigPart[] {
  const parts: ConfigPart[] = [];
  const open: (ConfigPart | undefined)[] = [];
  let keyStart = 0;
  const begin = (offset: number, end: number, path: KeyPath) => {
    if (!isWanted(path)) return undefined;
    const part = { path, start: typeof path.at(-1) === 'string' ? keyStart : offset, end };
    parts.push(part);
    return part;
  };
  const onBegin = (offset: number, length: number, _line: number, _column: number, pathOf: () => KeyPath) => {
    open.push(begin(offset, offset + length, pathOf()));
    return open.at(-1) !== undefined;
  };
  const onEnd = (offset: number, length: number) => {
    const part = open.pop();
    if (part) part.end = offset + length;
  };
  visit(
    text,
    {
      onObjectProperty: (_key, offset) => void (keyStart = offset),
      onLiteralValue: (_value, offset, length, _line, _column, pathOf) =>
        void begin(offset, offset + length, pathOf()),
      onObjectBegin: onBegin,
      onArrayBegin: onBegin,
      onObjectEnd: onEnd,
      onArrayEnd: onEnd,
    },
    { allowTrailingComma: true },
  );
  return parts;
}

const field = (key: string, value: string) => `${JSON.stringify(key)}: ${value}`;

export const json: Format = {
  parse: parseJsonc,
  outline,
  field,
  locate(text, path) {
    const node = nodeAt(text, path);
    return node && { ...spanOf(node), items: node.type === 'array' ? node.children?.map(spanOf) : undefined };
  },
  addField(text, path, key, value) {
    const property = nodeAt(text, path)?.parent;
    return (
      property && insertion(spanOf(property).end, `,${gapLike(text, property.offset)}${field(key, value)}`)
    );
  },
};
