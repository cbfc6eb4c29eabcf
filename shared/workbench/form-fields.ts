import { truncate } from '../common/format';
import {
  asArray,
  asObject,
  asString,
  isObject,
  sortedJson,
  stepsOf,
  valueAt,
  type JsonObject,
} from '../common/json';
import { memoise } from '../common/memoise';
import { ALL_TYPES, normalise, tagsOf, type Branch } from '../compare/schema/branches';

export interface Choice {
  value: unknown;
  label: string;
}

export interface Property {
  name: string;
  schema: unknown;
  isRequired: boolean;
}

/** One way to fill a field. Its parts stay schemas until they are shown, so a recursive one has an end. */
export type Variant = { label: string; limits?: string } & (
  | { kind: 'json' | 'null' | 'number' }
  | { kind: 'text'; example?: string; isOneLine: boolean }
  | { kind: 'choice' | 'choices'; choices: Choice[] }
  | { kind: 'list'; tuple: unknown[]; rest: unknown }
  | { kind: 'object'; properties: Property[]; tags: JsonObject; rest: unknown; isMap: boolean }
);

export interface Field {
  title?: string;
  description?: string;
  fallback?: unknown;
  isDeprecated: boolean;
  /** Never empty. */
  variants: Variant[];
}

export const JSON_VARIANT: Variant = { kind: 'json', label: 'JSON' };

const FORMAT_EXAMPLES = new Map([
  ['date', '2030-12-31'],
  ['date-time', '2030-12-31T23:59:00Z'],
  ['time', '23:59:00Z'],
  ['duration', 'P1DT12H'],
  ['email', 'name@example.com'],
  ['uri', 'https://example.com/'],
  ['uuid', '00000000-0000-0000-0000-000000000000'],
]);

const LIMITS: Record<string, (limit: string) => string> = {
  format: (limit) => limit,
  minimum: (limit) => `≥ ${limit}`,
  exclusiveMinimum: (limit) => `> ${limit}`,
  maximum: (limit) => `≤ ${limit}`,
  exclusiveMaximum: (limit) => `< ${limit}`,
  multipleOf: (limit) => `in steps of ${limit}`,
  minLength: (limit) => `length ≥ ${limit}`,
  maxLength: (limit) => `length ≤ ${limit}`,
  minItems: (limit) => `at least ${limit}`,
  maxItems: (limit) => `at most ${limit}`,
  pattern: (limit) => `/${truncate(limit, 40)}/`,
};

function limitsOf(keywords: JsonObject): string {
  const said = Object.entries(LIMITS).flatMap(([keyword, say]) => {
    const limit = keywords[keyword];
    // Zod bounds every integer by the safe range, which tells nobody anything.
    const isTelling = typeof limit === 'number' && Math.abs(limit) !== Number.MAX_SAFE_INTEGER;
    return isTelling || typeof limit === 'string' ? say(String(limit)) : [];
  });
  return said.join(', ');
}

/** The titles of enum values, by their sorted JSON, which `normalise` drops. */
function titlesOf(schema: unknown, root: unknown): Map<string, string> {
  const titles = new Map<string, string>();
  const parts = new Set([schema]);
  for (const part of parts) {
    if (!isObject(part)) continue;
    const names = 'const' in part ? [part.title] : asArray(part.enumNames);
    const values = 'const' in part ? [part.const] : asArray(part.enum);
    for (const [at, value] of values.entries())
      if (typeof names[at] === 'string') titles.set(sortedJson(value), names[at]);
    for (const member of [part.oneOf, part.anyOf, part.allOf].flatMap(asArray)) parts.add(member);
    if (typeof part.$ref === 'string' && part.$ref.startsWith('#/'))
      parts.add(valueAt(root, stepsOf(part.$ref)));
  }
  return titles;
}

function listedValues({ type, values }: Branch): unknown[] {
  if (values) return [...values.values()];
  return type === 'boolean' ? [true, false] : type === 'null' ? [null] : [];
}

function choicesOf(branches: Branch[], schema: unknown, root: unknown): Choice[] {
  const titles = titlesOf(schema, root);
  const values = new Map(branches.flatMap(listedValues).map((value) => [sortedJson(value), value]));
  return [...values].map(([json, value]) => {
    // Quoted where it could be taken for another choice, or for none.
    const bare = typeof value === 'string' && value.trim() && !values.has(value) ? value : json;
    return { value, label: titles.get(json) ?? bare };
  });
}

function listVariant({ keywords }: Branch, root: unknown): Variant {
  const { items, prefixItems, additionalItems, uniqueItems } = keywords;
  const [tuple, rest] = Array.isArray(items) ? [items, additionalItems] : [asArray(prefixItems), items];
  const { branches } = normalise(rest, root);
  const isSet = branches.every(({ type, values }) => values && (type === 'string' || uniqueItems === true));
  return tuple.length === 0 && branches.length > 0 && isSet
    ? { kind: 'choices', label: 'array', choices: choicesOf(branches, rest, root) }
    : { kind: 'list', label: 'array', tuple, rest };
}

function objectVariant(branch: Branch): Variant {
  const { additionalProperties, patternProperties } = branch.keywords;
  const declared = asObject(branch.keywords.properties);
  const required = new Set(asArray(branch.keywords.required).filter((name) => typeof name === 'string'));
  const patterned = Object.values(asObject(patternProperties));
  // A server's pattern is never run here: it could take for ever.
  const rest = patterned.length > 0 ? { anyOf: [...patterned, additionalProperties ?? false] } : undefined;
  const properties = [...new Set([...Object.keys(declared), ...required])].map((name) => ({
    name,
    schema: valueAt(declared, [name]),
    isRequired: required.has(name),
  }));
  const tags = [...tagsOf(branch)].map(([name, json]) => [name, JSON.parse(json) as unknown] as const);
  return {
    kind: 'object',
    label: 'object',
    properties,
    tags: Object.fromEntries(tags),
    rest: rest ?? additionalProperties,
    isMap: Boolean(rest ?? additionalProperties ?? !('properties' in branch.keywords)),
  };
}

function variantOf(branch: Branch, root: unknown): Variant {
  const { type, keywords } = branch;
  if (type === 'array') return listVariant(branch, root);
  if (type === 'object') return objectVariant(branch);
  if (type !== 'string') return { kind: type === 'null' ? 'null' : 'number', label: type };
  const example = FORMAT_EXAMPLES.get(asString(keywords.format) ?? '');
  return { kind: 'text', label: type, example, isOneLine: example !== undefined };
}

/** What tells a variant from others of its type. */
function longLabel(variant: Variant): string {
  if (variant.kind !== 'object') return [variant.label, variant.limits].filter(Boolean).join(', ');
  const tags = Object.entries(variant.tags).map(
    ([name, tag]) => `${name}: ${asString(tag) ?? sortedJson(tag)}`,
  );
  const required = variant.properties.filter(({ isRequired }) => isRequired);
  const names = (required.length > 0 ? required : variant.properties).map(({ name }) => name);
  return truncate(tags.join(', ') || `{ ${names.join(', ')} }`, 50);
}

function variantsOf(all: Branch[], schema: unknown, root: unknown): Variant[] {
  const isUntyped = ALL_TYPES.every((type) => all.some((branch) => branch.type === type));
  // With no `type`, keywords still show what the author had in mind.
  const branches = isUntyped
    ? all.filter(({ values, keywords }) => values ?? keywords.properties ?? keywords.items)
    : all;
  const isChoice = branches.some(({ type, values }) => values ?? type === 'boolean');
  const listed = isChoice ? branches.filter((branch) => listedValues(branch).length > 0) : [];
  const variants = branches
    .filter((branch) => !listed.includes(branch))
    .sort((a, b) => Number(a.type === 'null') - Number(b.type === 'null'))
    .map((branch): Variant => ({ ...variantOf(branch, root), limits: limitsOf(branch.keywords) }));
  if (isChoice) {
    const label = listed.some(({ values }) => values) ? 'choice' : 'boolean';
    variants.unshift({ kind: 'choice', label, choices: choicesOf(listed, schema, root) });
  }
  if (variants.length === 0) return [JSON_VARIANT];
  const isAmbiguous = new Set(variants.map(({ label }) => label)).size < variants.length;
  return isAmbiguous ? variants.map((variant) => ({ ...variant, label: longLabel(variant) })) : variants;
}

function readField(schema: unknown, root: unknown): Field {
  const { branches, notes } = normalise(schema, root);
  // The differing defaults of a union's members come back as a list, which is none of them.
  const isMixed = Array.isArray(notes.default) && branches.some(({ path }) => path !== '');
  return {
    title: asString(notes.title),
    description: asString(notes.description),
    fallback: isMixed ? asObject(schema).default : notes.default,
    isDeprecated: notes.deprecated === true,
    variants: variantsOf(branches, schema, root),
  };
}

/** Kept, since every key press asks again for each field of each item. */
const fieldsByRoot = memoise<JsonObject, Map<unknown, Field>>(() => new Map());

/** How to show a part of the schema `root`. Whatever has no better editor is a JSON field. */
export function fieldOf(schema: unknown, root: unknown): Field {
  const fields = fieldsByRoot(asObject(root));
  const field = fields.get(schema) ?? readField(schema, root);
  fields.set(schema, field);
  return field;
}

/** Arguments are an object, whatever their schema says. */
export function rootField(schema: JsonObject): Field {
  const variants = fieldOf(schema, schema).variants.filter(({ kind }) => kind === 'object');
  const anyObject = objectVariant({ type: 'object', keywords: {}, path: '' });
  return { isDeprecated: false, variants: variants.length > 0 ? variants : [anyObject] };
}
