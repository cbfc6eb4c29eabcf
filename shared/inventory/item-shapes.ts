import { isObject } from '../common/json';
import { boolean, is, listOf, mapOf, maybe, number, object, oneOf, text, type Shape } from '../common/shape';
import type { ListKind } from './lists';

// What the SDK clients demand of the items in a server's lists.

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

const icon = object({
  src: text,
  mimeType: maybe(text),
  sizes: maybe(listOf(text)),
  theme: maybe(oneOf('light', 'dark')),
});
export const NAMED = { name: text, title: maybe(text), description: maybe(text), icons: maybe(listOf(icon)) };
export const role = oneOf('user', 'assistant');
export const AUDIENCE_AND_PRIORITY = {
  audience: maybe(listOf(role)),
  priority: maybe(
    is('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1),
  ),
};

const timestamp = is(
  'an ISO 8601 time with its zone',
  (value) => typeof value === 'string' && TIMESTAMP.test(value),
);
const COMMON = { ...NAMED, _meta: maybe(object()) };
const READABLE = {
  ...COMMON,
  mimeType: maybe(text),
  annotations: maybe(object({ ...AUDIENCE_AND_PRIORITY, lastModified: maybe(timestamp) })),
};
const toolAnnotations = object({
  title: maybe(text),
  readOnlyHint: maybe(boolean),
  destructiveHint: maybe(boolean),
  idempotentHint: maybe(boolean),
  openWorldHint: maybe(boolean),
});
const TOOL = {
  ...COMMON,
  inputSchema: object({ type: oneOf('object') }),
  outputSchema: maybe(object()),
  annotations: maybe(toolAnnotations),
};
const promptArgument = object({ name: text, description: maybe(text), required: maybe(boolean) });

/** What every revision demands. */
export const ITEM_SHAPES: Record<ListKind, Shape> = {
  tools: object(TOOL),
  resources: object({ uri: text, ...READABLE, size: maybe(number) }),
  resourceTemplates: object({ uriTemplate: text, ...READABLE }),
  prompts: object({ ...COMMON, arguments: maybe(listOf(promptArgument)) }),
};

const property = is(
  'a schema such as {"type": "string"}',
  (value) => isObject(value) || typeof value === 'boolean',
);
const objectSchema = object({
  type: oneOf('object'),
  properties: maybe(mapOf(property)),
  required: maybe(listOf(text)),
});

/** Before 2026-07-28 an output schema had to describe an object, and clients looked further into both schemas. */
export const LEGACY_TOOL_SHAPE = object({
  ...TOOL,
  inputSchema: objectSchema,
  outputSchema: maybe(objectSchema),
  execution: maybe(object({ taskSupport: maybe(oneOf('required', 'optional', 'forbidden')) })),
});
