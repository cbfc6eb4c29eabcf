import { quoted } from '../../changes/change';
import type { ToolTrait } from '../../clients/client';
import { CLIENTS } from '../../clients/registry';
import { plural } from '../../common/format';
import { groupBy } from '../../common/group-by';
import { asArray, asObject, asString, pointer } from '../../common/json';
import { memoise } from '../../common/memoise';
import type { Mismatch } from '../../common/shape';
import { describeValue, fieldFaults, fieldPath, itemKey } from '../../inventory/items';
import { LIST_KINDS, LISTS } from '../../inventory/lists';
import type { ItemFaultRule } from './fault-rule';
import { roomForName } from './losses';
import { allItems, isLegacy, itemsOf, type InventorySubject, type Item, type ItemFault } from './subject';

/** The protocol allows 128 characters and dots; OpenAI's API allows 64, and neither it nor Anthropic's a dot. */
const MODEL_API_NAME_LENGTH = 64;
const NOT_IN_A_MODEL_API_NAME = /[^\w-]/u;
const NOT_IN_A_TOOL_NAME = /[^\w.-]/u;

const SCHEME = /^[a-z][a-z\d+.-]*:/i;
const NOT_IN_A_URI = /[\s\p{Cc}<>"\\{}]|%(?![\da-f]{2})/iu;
const EXPRESSION = /\{([^{}]*)\}/g;
/** RFC 6570, and the hyphen that SDKs also take. */
const VARIABLE = /^[\w%.-]+(\*|:[1-9]\d{0,3})?$/;

function fixFor({ kind, fields }: Item, fault: Mismatch): string {
  const { steps, expected } = fault;
  const [field, inner] = steps;
  if (kind === 'tools' && traitOf(fault) === 'null-field')
    return 'Leave out an optional field that has no value, instead of sending null.';
  if (field === undefined) return `List each ${LISTS[kind].noun} as an object.`;
  if (field === 'uri' && 'uriTemplate' in fields)
    return 'List what has a `uriTemplate` under `resources/templates/list`, or give it a `uri`.';
  if (field === 'uriTemplate' && 'uri' in fields)
    return 'List what has a `uri` under `resources/list`, or give it a `uriTemplate`.';
  if (field === 'inputSchema' && inner === undefined)
    return 'Give each tool an `inputSchema`; without parameters it is `{"type": "object"}`.';
  if (inner === 'type')
    return `Put \`"type": "object"\` at the root of \`${field}\`. If a generator left the schema empty, match its version to the schema library's: zod-to-json-schema cannot read zod 4.`;
  if (inner === 'properties' && steps.length > 2) return `Make each of \`${field}.properties\` ${expected}.`;
  return `Make \`${fieldPath(steps).replace(/\[\d+\]/g, '[]')}\` ${expected}.`;
}

function problemIn({ steps, value, expected }: Mismatch): string {
  const field = steps.length === 0 ? 'The entry' : quoted(fieldPath(steps));
  return value === undefined ? `${field} is missing` : `${field} is ${describeValue(value)}, not ${expected}`;
}

function traitOf({ steps: [field, inner], value }: Mismatch): ToolTrait {
  if (field === 'inputSchema' && inner !== undefined)
    return inner === 'type' ? 'root-not-object' : 'malformed-input-root';
  if (field === 'outputSchema' && inner !== undefined) return 'malformed-output-root';
  const isOptional =
    field !== undefined && field !== 'name' && field !== 'inputSchema' && typeof inner !== 'number';
  return value === null && isOptional ? 'null-field' : 'malformed';
}

export const malformed = memoise((subject: InventorySubject): ItemFault[] =>
  allItems(subject).flatMap((item) =>
    fieldFaults(item.kind, item.value, isLegacy(subject)).map((fault) => ({
      item,
      path: pointer(...fault.steps),
      problem: problemIn(fault),
      fix: fixFor(item, fault),
      trait: item.kind === 'tools' ? traitOf(fault) : undefined,
    })),
  ),
);

/** For each name that comes more than once, its first entry and its count. */
function repeats<T>(entries: T[], nameOf: (entry: T) => string | undefined): [T, number][] {
  return [...groupBy(entries, nameOf)].flatMap(([name, same]): [T, number][] =>
    name !== undefined && same.length > 1 ? [[same[0], same.length]] : [],
  );
}

function duplicates(subject: InventorySubject): ItemFault[] {
  // A list that failed to page repeats its items for that reason alone.
  const kinds = LIST_KINDS.filter((kind) => subject.inventory.lists[kind].problem === undefined);
  const items = kinds.flatMap((kind) =>
    repeats(itemsOf(subject, kind), ({ value }) => itemKey(kind, value)).map(([item, count]) => ({
      item,
      path: pointer(LISTS[kind].key),
      problem: `The ${LISTS[kind].key} is listed ${count} times`,
      fix: `Give each ${LISTS[kind].noun} its own \`${LISTS[kind].key}\`, or register it only once.`,
    })),
  );
  const promptArguments = itemsOf(subject, 'prompts').flatMap((item) =>
    repeats(asArray(item.fields.arguments).map(asObject), ({ name }) => asString(name)).map(
      ([{ name }, count]) => ({
        item,
        path: '/arguments',
        problem: `The argument ${quoted(String(name))} is listed ${count} times`,
        fix: 'Give each argument of a prompt its own name.',
      }),
    ),
  );
  return [...items, ...promptArguments];
}

function nameFault(item: Item): ItemFault | [] {
  const { name } = item.fields;
  if (typeof name !== 'string') return [];
  const fix = 'Use only letters, digits, `_` and `-` in the name, and put the wording for people in `title`.';
  if (name.trim() === '') return { item, path: '/name', problem: 'The name is blank', fix };
  if (item.kind !== 'tools') return [];
  const character = (NOT_IN_A_TOOL_NAME.exec(name) ?? NOT_IN_A_MODEL_API_NAME.exec(name))?.[0];
  if (character === undefined) return [];
  const whose = character === '.' ? 'the protocol allows' : 'the protocol advises against';
  const problem = `The name holds ${JSON.stringify(character)}, which ${whose}`;
  return { item, path: '/name', problem, fix, trait: 'name-characters' };
}

function longNames(subject: InventorySubject): ItemFault[] {
  const rooms = CLIENTS.map(({ tools }) => (tools ? roomForName(tools, subject.server) : Infinity));
  const room = Math.min(MODEL_API_NAME_LENGTH, ...rooms);
  const server = quoted(subject.server);
  const fix =
    room > 0
      ? `Keep tool names to ${plural(room, 'character')}, or give the server a shorter name than ${server} in the client's config.`
      : `Give the server a shorter name than ${server} in the client's config.`;
  return itemsOf(subject, 'tools').flatMap((item): ItemFault | [] => {
    const length = asString(item.fields.name)?.length;
    if (!length || length <= room) return [];
    return {
      item,
      path: '/name',
      problem: `The name has ${plural(length, 'character')}`,
      fix,
      trait: 'name-length',
    };
  });
}

function uriProblem(uri: string): string | undefined {
  if (!SCHEME.test(uri)) return 'has no scheme, such as `file:`';
  const character = NOT_IN_A_URI.exec(uri)?.[0];
  return character && `holds an unescaped ${JSON.stringify(character)}`;
}

function templateProblem(template: string): string | undefined {
  for (const [expression, inner = ''] of template.matchAll(EXPRESSION)) {
    const variables = inner.replace(/^[+#./;?&]/, '').split(',');
    if (!variables.every((name) => VARIABLE.test(name)))
      return `holds ${quoted(expression)}, which RFC 6570 does not allow`;
  }
  // A leading expression may expand to the scheme.
  const expanded = template.replace(EXPRESSION, (_, __, at) => (at === 0 ? 'x:' : 'x'));
  return /[{}]/.test(expanded) ? 'has a brace without its partner' : uriProblem(expanded);
}

const ADDRESSES = [
  {
    kind: 'resources',
    problemOf: uriProblem,
    fix: 'Give an absolute URI with special characters percent-encoded. One with `{variables}` belongs in `resources/templates/list`.',
  },
  {
    kind: 'resourceTemplates',
    problemOf: templateProblem,
    fix: 'Write an absolute URI with each variable in braces, such as `notes://folder/{id}`.',
  },
] as const;

export const ITEM_RULES: ItemFaultRule[] = [
  {
    id: 'malformed-item',
    severities: ['error', 'warning'],
    when: 'A tool, resource, template or prompt lacks a required field or has one of the wrong type, so SDK clients refuse the whole list.',
    title: 'Malformed {item}',
    faults: malformed,
    effect: ({ item }) => `strict SDK clients refuse the whole ${LISTS[item.kind].noun} list for that`,
    severity: 'error',
    ifAccepted: 'warning',
  },
  {
    id: 'duplicate-item',
    severities: ['warning'],
    when: 'Two tools, prompts or arguments of a prompt share a name, or two resources or templates a URI.',
    title: 'Duplicate in the {item} list',
    faults: duplicates,
    effect: 'a request can reach only one of them',
  },
  {
    id: 'illegal-name',
    severities: ['warning', 'hint'],
    when: "A name is blank, or a tool's holds a character other than letters, digits, `_` and `-`.",
    title: 'Unusable {item} name',
    faults: (subject) => allItems(subject).flatMap(nameFault),
    effect: ({ trait }) =>
      trait
        ? "Anthropic's and OpenAI's APIs refuse such a name unless the client rewrites it"
        : 'nobody can pick it by name',
    severity: 'warning',
  },
  {
    id: 'long-tool-name',
    severities: ['error', 'warning', 'hint'],
    when: "A tool's name, with the prefix that a client makes from the server's, is longer than a client or model API takes.",
    title: 'Tool name too long',
    faults: longNames,
    effect: "with the server's name before it, that is more than some clients and model APIs take",
    severity: 'warning',
  },
  {
    id: 'uri-and-template',
    severities: ['warning'],
    when: 'A resource or template has both `uri` and `uriTemplate`. One with neither is a `malformed-item`.',
    title: 'Both uri and uriTemplate',
    faults: (subject) =>
      ADDRESSES.flatMap(({ kind }) => itemsOf(subject, kind))
        .filter(({ fields }) => typeof fields.uri === 'string' && typeof fields.uriTemplate === 'string')
        .map((item) => ({
          item,
          path: item.kind === 'resources' ? '/uriTemplate' : '/uri',
          problem: 'There is both a `uri` and a `uriTemplate`',
          fix: 'Keep `uri` alone in `resources/list`, and `uriTemplate` alone in `resources/templates/list`.',
        })),
    effect: ({ item }) => `clients read only the \`${LISTS[item.kind].key}\` in this list`,
  },
  {
    id: 'invalid-uri',
    severities: ['warning'],
    when: "A resource's `uri` is not an absolute URI, or a `uriTemplate` does not follow RFC 6570.",
    title: 'Invalid {item} URI',
    faults: (subject) =>
      ADDRESSES.flatMap(({ kind, problemOf, fix }) =>
        itemsOf(subject, kind).flatMap((item) => {
          const { key } = LISTS[kind];
          const address = itemKey(kind, item.value);
          const problem = address !== undefined && problemOf(address);
          return problem ? { item, path: pointer(key), problem: `The ${key} ${problem}`, fix } : [];
        }),
      ),
    effect: 'a client that parses it may refuse it or ask for a different URI',
  },
];
