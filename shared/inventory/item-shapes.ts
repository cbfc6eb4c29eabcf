import { isObject } from '../common/json';
import type { ListKind } from './lists';

/** What SDK clients demand of a value. Fields that a shape does not name may hold anything. */
export interface Shape {
  /** Completes "must be …". */
  expected: string;
  accepts(value: unknown): boolean;
  fields?: Record<string, Shape>;
  required?: string[];
  /** Of each element of an array, or each value of an object. */
  each?: Shape;
}

const text: Shape = { expected: 'a string', accepts: (value) => typeof value === 'string' };
const flag: Shape = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };
const number: Shape = { expected: 'a number', accepts: (value) => typeof value === 'number' };
const arrayOf = (each: Shape): Shape => ({ expected: 'an array', accepts: Array.isArray, each });
const oneOf = (...values: string[]): Shape => ({
  expected: values.map((value) => `"${value}"`).join(' or '),
  accepts: (value) => values.some((allowed) => allowed === value),
});
const object = (fields: Record<string, Shape> = {}, required: string[] = []): Shape => ({
  expected: 'an object',
  accepts: isObject,
  fields,
  required,
});

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

const icon = object({ src: text, mimeType: text, sizes: arrayOf(text), theme: oneOf('light', 'dark') }, [
  'src',
]);
const COMMON = { name: text, title: text, description: text, icons: arrayOf(icon), _meta: object() };
const READABLE = {
  ...COMMON,
  mimeType: text,
  annotations: object({
    audience: arrayOf(oneOf('user', 'assistant')),
    priority: {
      expected: 'a number from 0 to 1',
      accepts: (value) => typeof value === 'number' && value >= 0 && value <= 1,
    },
    lastModified: {
      expected: 'an ISO 8601 time with its zone',
      accepts: (value) => typeof value === 'string' && TIMESTAMP.test(value),
    },
  }),
};
const TOOL = {
  ...COMMON,
  inputSchema: object({ type: oneOf('object') }, ['type']),
  outputSchema: object(),
  annotations: object({
    title: text,
    readOnlyHint: flag,
    destructiveHint: flag,
    idempotentHint: flag,
    openWorldHint: flag,
  }),
};

/** What every revision demands. */
export const ITEM_SHAPES: Record<ListKind, Shape> = {
  tools: object(TOOL, ['name', 'inputSchema']),
  resources: object({ uri: text, ...READABLE, size: number }, ['uri', 'name']),
  resourceTemplates: object({ uriTemplate: text, ...READABLE }, ['uriTemplate', 'name']),
  prompts: object(
    { ...COMMON, arguments: arrayOf(object({ name: text, description: text, required: flag }, ['name'])) },
    ['name'],
  ),
};

const property: Shape = {
  expected: 'a schema such as {"type": "string"}',
  accepts: (value) => isObject(value) || flag.accepts(value),
};
const objectSchema = object(
  { type: oneOf('object'), properties: { ...object(), each: property }, required: arrayOf(text) },
  ['type'],
);

/** Before 2026-07-28 an output schema had to describe an object, and clients looked further into both schemas. */
export const LEGACY_TOOL_SHAPE = object(
  {
    ...TOOL,
    inputSchema: objectSchema,
    outputSchema: objectSchema,
    execution: object({ taskSupport: oneOf('required', 'optional', 'forbidden') }),
  },
  ['name', 'inputSchema'],
);
