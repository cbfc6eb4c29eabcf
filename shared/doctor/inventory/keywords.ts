import { quoted } from '../../changes/change';
import { asObject, isObject, pointer } from '../../common/json';
import { describeValue } from '../../inventory/items';
import { isSchema, subschemaKindOf, type SchemaDraft } from './schema-walk';

export interface KeywordFault {
  /** A JSON Pointer from the keyword on. */
  at: string;
  problem: string;
  fix: string;
  /** `meta`: only a check against the meta-schema notices. `compile`: only compiling a validator does. */
  onlyIn?: 'meta' | 'compile';
}

interface KeywordContext {
  keyword: string;
  draft: SchemaDraft;
  /** Set for a schema that clients compile, which they do with Unicode patterns. */
  isCompiled: boolean;
}

type KeywordCheck = (value: unknown, context: KeywordContext) => KeywordFault[];

const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
const A_SCHEMA = 'a schema such as {"type": "string"}';

const isText = (value: unknown) => typeof value === 'string';
const isNumber = (value: unknown) => typeof value === 'number';
const isFlag = (value: unknown) => typeof value === 'boolean';

function wrong(keyword: string, value: unknown, expected: string, step?: string | number): KeywordFault {
  const what = `${step === undefined ? '' : 'an entry of '}\`${keyword}\``;
  return {
    at: step === undefined ? '' : pointer(step),
    problem: `${what.replace(/^a/, 'A')} is ${describeValue(value)}, not ${expected}`,
    fix: `Make ${what.replace(/^an/, 'each')} ${expected}.`,
  };
}

const must =
  (expected: string, accepts: (value: unknown) => boolean, onlyIn?: 'meta'): KeywordCheck =>
  (value, { keyword }) =>
    accepts(value) ? [] : [{ ...wrong(keyword, value, expected), onlyIn }];

/** A number that a validator compiles whatever its size. */
const ranged =
  (expected: string, inRange: (value: number) => boolean): KeywordCheck =>
  (value, context) =>
    must(
      expected,
      (held) => isNumber(held) && inRange(held),
      isNumber(value) ? 'meta' : undefined,
    )(value, context);

function repeated(keyword: string, values: unknown[]): KeywordFault[] {
  if (new Set(values).size === values.length) return [];
  return [
    {
      at: '',
      problem: `\`${keyword}\` repeats an entry`,
      fix: `List each entry of \`${keyword}\` once.`,
      onlyIn: 'meta',
    },
  ];
}

const checkType: KeywordCheck = (value, { draft }) => {
  const types: unknown[] = Array.isArray(value) && value.length > 0 ? value : [value];
  const unknown = draft === 3 ? [] : types.filter((type) => !TYPES.has(type));
  if (unknown.length === 0) return repeated('type', types);
  return unknown.map((type) => ({
    at: '',
    problem: `The type is ${isText(type) ? quoted(type) : describeValue(type)}, which JSON Schema does not have`,
    fix: 'Use "string", "number", "integer", "boolean", "object", "array" or "null" as the `type`, or leave it out to allow anything.',
  }));
};

const checkRequired: KeywordCheck = (value, { draft }) => {
  if (draft === 3) return [];
  if (!Array.isArray(value)) {
    const fix =
      'List the names of required properties in a `required` array beside `properties`, not on each property.';
    return [{ ...wrong('required', value, 'an array of names'), fix }];
  }
  const others = value.flatMap((name, at): KeywordFault | [] =>
    isText(name) ? [] : { ...wrong('required', name, 'a name', at), onlyIn: 'meta' },
  );
  return [...others, ...repeated('required', value)];
};

function compiles(pattern: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

function patternFaults(pattern: string, { isCompiled }: KeywordContext): KeywordFault[] {
  if (compiles(pattern, 'u') || (!isCompiled && compiles(pattern, ''))) return [];
  const fix =
    'Write patterns as JavaScript reads them with the `u` flag: balanced brackets, no `(?i)` or `(?P<name>…)`, and no needless backslash.';
  return [
    {
      at: '',
      problem: `The pattern ${quoted(pattern)} is not a valid regular expression`,
      fix,
      onlyIn: 'compile',
    },
  ];
}

const aNumber = must('a number', isNumber);
const aCount = ranged('a whole number, 0 or more', (value) => Number.isInteger(value) && value >= 0);
const aBound: KeywordCheck = (value, context) =>
  (context.draft <= 4 ? must('true or false', isFlag) : aNumber)(value, context);
const each = (keywords: string, check: KeywordCheck) =>
  keywords.split(' ').map((keyword) => [keyword, check] as const);

const ASSERTIONS = new Map<string, KeywordCheck>([
  ['type', checkType],
  ['required', checkRequired],
  ['enum', must('an array of the allowed values', (value) => Array.isArray(value) && value.length > 0)],
  [
    'pattern',
    (value, context) =>
      isText(value) ? patternFaults(value, context) : [wrong('pattern', value, 'a string')],
  ],
  [
    'patternProperties',
    (value, context) => Object.keys(asObject(value)).flatMap((key) => patternFaults(key, context)),
  ],
  ['multipleOf', ranged('a number above 0', (value) => value > 0)],
  ['uniqueItems', must('true or false', isFlag)],
  ['examples', must('an array', Array.isArray, 'meta')],
  ...each('minimum maximum', aNumber),
  ...each('exclusiveMinimum exclusiveMaximum', aBound),
  ...each('minLength maxLength minItems maxItems minProperties maxProperties', aCount),
  ...each('$ref format', must('a string', isText)),
  ...each('title description $schema $id', must('a string', isText, 'meta')),
  ...each('readOnly writeOnly', must('true or false', isFlag, 'meta')),
]);

function subschemaFaults(value: unknown, { keyword, draft }: KeywordContext): KeywordFault[] {
  const kind = subschemaKindOf(keyword, draft);
  if (!kind) return [];
  const isTuple = keyword === 'items' && Array.isArray(value);
  if (kind === 'schema' && !isTuple) return isSchema(value) ? [] : [wrong(keyword, value, A_SCHEMA)];
  if (kind === 'map' && !isObject(value))
    return [wrong(keyword, value, 'an object with a schema for each name')];
  if (kind === 'list' && !(Array.isArray(value) && value.length > 0))
    return [wrong(keyword, value, 'an array of one or more schemas')];
  return Object.entries(value as object)
    .filter(([, member]) => !isSchema(member) && !(keyword === 'dependencies' && Array.isArray(member)))
    .map(([step, member]) => ({ ...wrong(keyword, member, A_SCHEMA, step), onlyIn: 'meta' }));
}

/** What is wrong with one keyword's value. A keyword that is not known may hold anything. */
export function keywordFaults(value: unknown, context: KeywordContext): KeywordFault[] {
  return [...subschemaFaults(value, context), ...(ASSERTIONS.get(context.keyword)?.(value, context) ?? [])];
}
