import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { isSameJson, type KeyPath } from '../../common/json';
import { syntaxError } from '../../common/jsonc';
import { endOfLine, gapLike, insertion, lineEndOf, type ConfigPart, type Format } from './format';

/** The newer grammar only adds to the older, and Codex reads it. */
const parse = (text: string) => parseTOML(text, { tomlVersion: '1.1' });
const spanOf = ({ range: [start, end] }: AST.TOMLNode) => ({ start, end });

/** A key may be spread over a table's header, dots and inline tables. */
function fieldIn(fields: (AST.TOMLKeyValue | AST.TOMLTable)[], path: KeyPath): AST.TOMLKeyValue | undefined {
  for (const field of fields) {
    const keys = field.type === 'TOMLTable' ? field.resolvedKey : getStaticTOMLValue(field.key);
    if (!keys.every((key, at) => key === path[at])) continue;
    if (field.type === 'TOMLKeyValue' && keys.length === path.length) return field;
    const table = field.type === 'TOMLTable' ? field : field.value;
    const found = 'body' in table ? fieldIn(table.body, path.slice(keys.length)) : undefined;
    if (found) return found;
  }
  return undefined;
}

const fieldAt = (text: string, path: KeyPath) => fieldIn(parse(text).body[0].body, path);

function partsIn(node: AST.TOMLKeyValue | AST.TOMLTable | AST.TOMLContentNode, above: KeyPath): ConfigPart[] {
  if (node.type === 'TOMLValue') return [];
  if (node.type === 'TOMLInlineTable') return node.body.flatMap((field) => partsIn(field, above));
  if (node.type === 'TOMLArray')
    return node.elements.map((item, index) => ({ path: [...above, index], ...spanOf(item) }));
  const path = node.type === 'TOMLTable' ? node.resolvedKey : [...above, ...getStaticTOMLValue(node.key)];
  const inner = node.type === 'TOMLTable' ? node.body : [node.value];
  return [{ path, ...spanOf(node) }, ...inner.flatMap((child) => partsIn(child, path))];
}

const written = (key: string, value: string) =>
  `${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)} = ${value}`;

export const toml: Format = {
  field: written,
  outline: (text, isWanted) =>
    parse(text)
      .body[0].body.flatMap((node) => partsIn(node, []))
      .filter(({ path }) => isWanted(path)),
  addToTable(text, path, field) {
    const table = parse(text).body[0].body.find(
      (node) => node.type === 'TOMLTable' && isSameJson(node.resolvedKey, path),
    );
    return table && insertion(endOfLine(text, table.key.range[1]), lineEndOf(text) + field);
  },
  parse(text) {
    try {
      return getStaticTOMLValue(parse(text));
    } catch (error) {
      throw error instanceof ParseError ? syntaxError(text, error.index, error.message.toLowerCase()) : error;
    }
  },
  locate(text, path) {
    const value = fieldAt(text, path)?.value;
    return (
      value && {
        ...spanOf(value),
        items: value.type === 'TOMLArray' ? value.elements.map(spanOf) : undefined,
      }
    );
  },
  addField(text, path, key, value) {
    const field = fieldAt(text, path);
    if (!field) return undefined;
    const { start, end } = spanOf(field);
    const added = `${text.slice(start, field.key.keys.at(-1)?.range[0])}${written(key, value)}`;
    if (field.parent.type === 'TOMLInlineTable') return insertion(end, `,${gapLike(text, start)}${added}`);
    return insertion(
      endOfLine(text, end),
      lineEndOf(text) + gapLike(text, start).replace(/^\r?\n/, '') + added,
    );
  },
};
