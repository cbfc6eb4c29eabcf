import {
  asString,
  isObject,
  MAX_JSON_DEPTH,
  pointer,
  stepsOf,
  valueAt,
  type JsonObject,
} from '../../common/json';

/** In order of age. 2019-09 is 2019. */
export type SchemaDraft = 3 | 4 | 6 | 7 | 2019 | 2020;

export interface SchemaNode {
  schema: JsonObject;
  /** A JSON Pointer within the tool. */
  path: string;
  /** The keyword that holds it. Empty at the root. */
  under: string;
  /** What `#` means here: the nearest schema with an `$id`, or the root. */
  base: JsonObject;
}

type SubschemaKind = 'schema' | 'list' | 'map';

/** The keywords that hold schemas, each with the draft that brought it. All else is data. */
const APPLICATORS = new Map<string, [SubschemaKind, SchemaDraft]>([
  ['properties', ['map', 3]],
  ['patternProperties', ['map', 3]],
  ['dependencies', ['map', 3]],
  ['definitions', ['map', 3]],
  // Older validators follow references into it too.
  ['$defs', ['map', 3]],
  ['dependentSchemas', ['map', 2019]],
  ['allOf', ['list', 4]],
  ['anyOf', ['list', 4]],
  ['oneOf', ['list', 4]],
  ['prefixItems', ['list', 2020]],
  ['items', ['schema', 3]],
  ['additionalItems', ['schema', 3]],
  ['additionalProperties', ['schema', 3]],
  ['not', ['schema', 4]],
  ['contains', ['schema', 6]],
  ['propertyNames', ['schema', 6]],
  ['if', ['schema', 7]],
  ['then', ['schema', 7]],
  ['else', ['schema', 7]],
  ['unevaluatedItems', ['schema', 2019]],
  ['unevaluatedProperties', ['schema', 2019]],
]);

export function subschemaKindOf(keyword: string, draft: SchemaDraft): SubschemaKind | undefined {
  const entry = APPLICATORS.get(keyword);
  return entry && entry[1] <= draft ? entry[0] : undefined;
}

export function declaredDraft({ $schema }: JsonObject): SchemaDraft | undefined {
  const [, old, year] =
    /json-schema\.org\/draft(?:-0([3467])|\/(2019|2020)-)/.exec(asString($schema) ?? '') ?? [];
  return (old ?? year) === undefined ? undefined : (Number(old ?? year) as SchemaDraft);
}

/** Every object that stands where a schema belongs, parents first. */
export function schemaNodes(root: JsonObject, rootPath: string, draft: SchemaDraft): SchemaNode[] {
  const nodes: SchemaNode[] = [];
  function visit(schema: unknown, path: string, under: string, outer: JsonObject, depth: number): void {
    if (!isObject(schema) || depth >= MAX_JSON_DEPTH - 8) return;
    const base = asString(schema.$id)?.startsWith('#') === false ? schema : outer;
    nodes.push({ schema, path, under, base });
    for (const keyword of Object.keys(schema)) {
      const kind = subschemaKindOf(keyword, draft);
      if (!kind) continue;
      const held = schema[keyword];
      const at = `${path}/${keyword}`;
      if (Array.isArray(held)) {
        if (kind === 'list' || keyword === 'items')
          held.forEach((member, index) => visit(member, `${at}/${index}`, keyword, base, depth + 2));
      } else if (kind === 'schema') visit(held, at, keyword, base, depth + 1);
      else if (kind === 'map' && isObject(held))
        for (const name of Object.keys(held)) visit(held[name], at + pointer(name), keyword, base, depth + 2);
    }
  }
  visit(root, rootPath, '', root, 0);
  return nodes;
}

export const isSchema = (value: unknown) => isObject(value) || typeof value === 'boolean';

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

const lastSegment = (uri: string) => uri.slice(uri.lastIndexOf('/') + 1);

/** Gives a function that says where a reference among these nodes leads. */
export function referenceFollower(nodes: SchemaNode[]) {
  const documents = new Map<string, JsonObject>();
  const anchors = new Set<unknown>();
  for (const { schema } of nodes) {
    const [document, anchor] = asString(schema.$id ?? schema.id)?.split('#') ?? [];
    if (document) documents.set(document, schema).set(lastSegment(document), schema);
    anchors.add(anchor).add(schema.$anchor).add(schema.$dynamicAnchor);
  }
  return (reference: string, base: JsonObject): 'schema' | 'nowhere' | 'outside' => {
    const [document = '', encoded = ''] = reference.split('#');
    const target = document ? (documents.get(document) ?? documents.get(lastSegment(document))) : base;
    // Validators carry the meta-schemas.
    if (!target) return /^https?:\/\/json-schema\.org\//.test(document) ? 'schema' : 'outside';
    const fragment = decoded(encoded);
    if (fragment && !fragment.startsWith('/')) return anchors.has(fragment) ? 'schema' : 'nowhere';
    return isSchema(valueAt(target, fragment === '/' ? [] : stepsOf(fragment))) ? 'schema' : 'nowhere';
  };
}
