import { quoted, quotedValues, type ChangeSeverity, type ItemChange } from '../changes/change';
import { asArray, asObject, asString, isSameJson, pointer, type JsonObject } from '../common/json';
import { SchemaComparison } from './schema/compare';
import { severityOf, type Difference, type SchemaRole } from './schema/difference';

type FieldRule = (before: unknown, after: unknown) => ItemChange[];

function findingOf(one: Difference, direction: SchemaRole): ItemChange {
  const { effect, path, field, predicate, renamedFrom } = one;
  const subject =
    field === '' ? `The ${direction}` : `${direction === 'output' ? 'Output ' : ''}${quoted(field)}`;
  const finding = { severity: severityOf(effect, direction), path, message: `${subject} ${predicate}.` };
  return renamedFrom === undefined ? finding : { ...finding, renamedParameter: renamedFrom };
}

const schemaFindings = (before: unknown, after: unknown, direction: SchemaRole) =>
  new SchemaComparison(before, after, direction).differences().map((one) => findingOf(one, direction));

const describeChange =
  (severity: ChangeSeverity, what: string, showsValue = false): FieldRule =>
  (before, after) => {
    const how =
      before === undefined
        ? 'was added'
        : after === undefined
          ? 'was removed'
          : showsValue
            ? `is now ${quotedValues([after])}`
            : 'changed';
    return [{ severity, path: '', message: `The ${what} ${how}.` }];
  };

/** Each hint with the value that it has when left out, which is also the more dangerous one. */
const HINT_DEFAULTS = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

const toolAnnotations: FieldRule = (before, after) => {
  const a = asObject(before);
  const b = asObject(after);
  const hints = Object.entries(HINT_DEFAULTS).flatMap(([hint, unsafe]): ItemChange | [] => {
    const was = a[hint] ?? unsafe;
    const is = b[hint] ?? unsafe;
    if (isSameJson(was, is)) return [];
    // These two mean nothing for a tool that only reads.
    const isMoot = b.readOnlyHint === true && (hint === 'destructiveHint' || hint === 'idempotentHint');
    const isWeaker = is !== !unsafe && !isMoot;
    return {
      severity: isWeaker ? 'review' : 'compatible',
      path: pointer(hint),
      message: `${quoted(hint)} is now ${quotedValues([is])}${isWeaker ? ', a weaker promise' : ''}.`,
    };
  });
  const others = Object.keys({ ...a, ...b }).filter(
    (key) => !Object.hasOwn(HINT_DEFAULTS, key) && !isSameJson(a[key], b[key]),
  );
  return [
    ...hints,
    ...others.map((key): ItemChange => ({
      severity: key === 'title' ? 'compatible' : 'review',
      path: pointer(key),
      message: `The annotation ${quoted(key)} changed.`,
    })),
  ];
};

const execution: FieldRule = (before, after) => {
  const { taskSupport: was = 'forbidden', ...a } = asObject(before);
  const { taskSupport: is = 'forbidden', ...b } = asObject(after);
  const support: ItemChange = {
    severity: is === 'optional' ? 'compatible' : 'breaking',
    path: '/taskSupport',
    message: `Running it as a task is now ${quotedValues([is])}, not ${quotedValues([was])}.`,
  };
  return [
    ...(isSameJson(was, is) ? [] : [support]),
    ...(isSameJson(a, b)
      ? []
      : [{ severity: 'review' as const, path: '', message: 'Its execution settings changed.' }]),
  ];
};

/** A prompt's arguments are an object of strings in all but form. */
const promptArguments: FieldRule = (before, after) => {
  const lists = [before, after].map((list) => asArray(list).map(asObject));
  const [a, b] = lists.map((list) => ({
    type: 'object',
    properties: Object.fromEntries(
      list.map(({ name, ...rest }) => [
        asString(name) ?? '',
        { type: 'string', ...rest, required: undefined },
      ]),
    ),
    required: list.flatMap(({ name, required }) => (required === true ? [name] : [])),
  }));
  // An argument that is gone is pointed at where it was.
  const places = new Map(
    lists.flatMap((list) => list.map(({ name }, at) => [asString(name) ?? '', at] as const)),
  );
  return new SchemaComparison(a, b, 'input').differences().map((one) => ({
    ...findingOf(one, 'input'),
    path: pointer(places.get(one.field) ?? 0) + one.path.replace(/^\/properties\/[^/]*/, ''),
  }));
};

const COMMON: Record<string, FieldRule> = {
  description: describeChange('review', 'description'),
  title: describeChange('compatible', 'title'),
  icons: describeChange('compatible', 'icon'),
};

const RESOURCE: Record<string, FieldRule> = {
  ...COMMON,
  name: describeChange('compatible', 'name', true),
  mimeType: describeChange('review', 'MIME type', true),
  size: describeChange('compatible', 'size'),
  annotations: describeChange('compatible', 'audience, priority or date'),
};

const RULES: Record<'tool' | 'resource' | 'template' | 'prompt', Record<string, FieldRule>> = {
  tool: {
    ...COMMON,
    inputSchema: (before, after) => schemaFindings(before, after, 'input'),
    outputSchema: (before, after) =>
      before && after
        ? schemaFindings(before, after, 'output')
        : describeChange(before ? 'breaking' : 'compatible', 'output schema')(before, after),
    annotations: toolAnnotations,
    execution,
  },
  resource: RESOURCE,
  template: RESOURCE,
  prompt: { ...COMMON, arguments: promptArguments },
};

const isEmpty = (value: unknown) =>
  typeof value === 'object' ? Object.keys(value ?? {}).length === 0 : value === undefined || value === '';

/** What differs between two versions of an item, apart from the `key` that names it. Nothing, if they are equal. */
export function itemFindings(
  kind: keyof typeof RULES,
  key: string,
  before: JsonObject,
  after: JsonObject,
): ItemChange[] | undefined {
  const fields = Object.keys({ ...before, ...after }).filter(
    (field) => !isSameJson(before[field], after[field]),
  );
  if (fields.length === 0) return undefined;
  const found: ItemChange[] = [];
  for (const field of fields) {
    if (field === key || (isEmpty(before[field]) && isEmpty(after[field]))) continue;
    const rule = Object.hasOwn(RULES[kind], field) ? RULES[kind][field] : undefined;
    for (const finding of (rule ?? describeChange('review', `field ${quoted(field)}`))(
      before[field],
      after[field],
    ))
      found.push({ ...finding, path: pointer(field) + finding.path });
  }
  return found;
}
