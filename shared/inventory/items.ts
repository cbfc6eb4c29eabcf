import { truncate } from '../common/format';
import { asObject, asString, isObject, limitDepth } from '../common/json';
import { ITEM_SHAPES, LEGACY_TOOL_SHAPE, type Shape } from './item-shapes';
import { LISTS, type ListKind } from './lists';

/** About right for JSON under today's tokenizers, and all that an estimate needs. */
export const CHARACTERS_PER_TOKEN = 4;

export function itemKey(kind: ListKind, item: unknown): string | undefined {
  return asString(asObject(item)[LISTS[kind].key]);
}

export function itemLabel(kind: ListKind, item: unknown): string {
  return itemKey(kind, item) ?? asString(asObject(item).name) ?? '(no name)';
}

/** A field for which SDK clients refuse an item, and with it the whole list. */
export interface FieldFault {
  steps: (string | number)[];
  /** Absent if the field is missing. */
  value?: unknown;
  expected: string;
}

/** A server's value in a few words. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return `the string ${JSON.stringify(truncate(value, 40))}`;
  if (Array.isArray(value)) return value.length === 0 ? 'an empty array' : 'an array';
  return isObject(value) ? 'an object' : String(value);
}

/** Such as `icons[0].src`. */
export function fieldPath(steps: FieldFault['steps']): string {
  const parts = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${truncate(step, 40)}`));
  return parts.join('').slice(1);
}

function addFaults(faults: FieldFault[], shape: Shape, value: unknown, steps: FieldFault['steps']): void {
  const { expected, fields = {}, required = [], each } = shape;
  if (!shape.accepts(value)) {
    faults.push({ steps, value, expected });
    return;
  }
  for (const [name, field] of Object.entries(fields)) {
    const held = asObject(value)[name];
    if (held !== undefined) addFaults(faults, field, held, [...steps, name]);
    else if (required.includes(name)) faults.push({ steps: [...steps, name], expected: field.expected });
  }
  if (!each) return;
  const members = Array.isArray(value) ? value.entries() : Object.entries(asObject(value));
  for (const [step, member] of members) addFaults(faults, each, member, [...steps, step]);
}

/** Without `isLegacy`, only what is wrong in every revision. */
export function fieldFaults(kind: ListKind, item: unknown, isLegacy = false): FieldFault[] {
  const faults: FieldFault[] = [];
  addFaults(faults, kind === 'tools' && isLegacy ? LEGACY_TOOL_SHAPE : ITEM_SHAPES[kind], item, []);
  return faults;
}

export function itemProblem(kind: ListKind, item: unknown): string | undefined {
  const [fault] = fieldFaults(kind, item);
  if (!fault) return undefined;
  const { steps, value, expected } = fault;
  if (value === undefined) return `It has no ${fieldPath(steps)}`;
  return `${steps.length === 0 ? 'It' : `Its ${fieldPath(steps)}`} is ${describeValue(value)}, not ${expected}`;
}

/** Estimated from what a client puts before the model: the name, description and input schema. */
export function toolTokens(tool: unknown): number {
  const { name, description, inputSchema } = asObject(tool);
  return JSON.stringify(limitDepth([name, description, inputSchema])).length / CHARACTERS_PER_TOKEN;
}

/** By name, with a number for a name that a list has more than once. */
export function byName(kind: ListKind, items: unknown[]): Map<string, unknown> {
  const named = new Map<string, unknown>();
  const seen = new Map<string, number>();
  for (const item of items) {
    const name = itemLabel(kind, item);
    const occurrence = (seen.get(name) ?? 0) + 1;
    seen.set(name, occurrence);
    named.set(occurrence === 1 ? name : `${name} (${occurrence})`, item);
  }
  return named;
}
