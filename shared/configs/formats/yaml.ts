import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { KeyPath } from '../../common/json';
import { syntaxError } from '../../common/jsonc';
import { endOfLine, gapLike, insertion, leadOf, lineEndOf, type ConfigPart, type Format } from './format';

const parse = (text: string) => parseDocument(text, { merge: true, prettyErrors: false, uniqueKeys: false });

function spanOf(node: unknown) {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return { start, end };
}

function partsIn(node: unknown, above: KeyPath, isWanted: (path: KeyPath) => boolean): ConfigPart[] {
  const children = isMap(node)
    ? node.items.map(({ key, value }) => ({ key: String(key), first: key, value }))
    : (isSeq(node) ? node.items : []).map((value, key) => ({ key, first: value, value }));
  return children.flatMap(({ key, first, value }) => {
    const path = [...above, key];
    const part = { path, start: spanOf(first).start, end: spanOf(value ?? first).end };
    return isWanted(path) ? [part, ...partsIn(value, path, isWanted)] : [];
  });
}

const isPlainKey = (key: string) => /^[A-Za-z_]\w*$/.test(key) && !/^(true|false|null)$/i.test(key);
const field = (key: string, value: string) => `${isPlainKey(key) ? key : JSON.stringify(key)}: ${value}`;

export const yaml: Format = {
  field,
  outline: (text, isWanted) => partsIn(parse(text).contents, [], isWanted),
  parse(text) {
    const document = parse(text);
    const [error] = document.errors;
    if (error) throw syntaxError(text, error.pos[0], error.message);
    return document.toJS() as unknown;
  },
  locate(text, path) {
    const node: unknown = parse(text).getIn(path, true);
    return isNode(node)
      ? { ...spanOf(node), items: isSeq(node) ? node.items.map(spanOf) : undefined }
      : undefined;
  },
  addField(text, path, key, value) {
    const map: unknown = parse(text).getIn(path.slice(0, -1), true);
    if (!isMap(map)) return undefined;
    const pair = map.items.find((item) => isScalar(item.key) && item.key.value === path.at(-1));
    if (!pair) return undefined;
    const { start } = spanOf(pair.key);
    const { end } = spanOf(pair.value);
    if (map.flow) return insertion(end, `,${gapLike(text, start)}${field(key, value)}`);
    return insertion(
      endOfLine(text, end - 1),
      `${lineEndOf(text)}${' '.repeat(leadOf(text, start).length)}${field(key, value)}`,
    );
  },
};
