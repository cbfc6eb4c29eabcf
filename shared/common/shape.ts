import { truncate } from './format';
import { isObject, type KeyPath } from './json';

/** A place where a value is not as its shape demands. */
export interface Mismatch {
  /** The keys that lead there from the value that was checked. */
  steps: KeyPath;
  /** Undefined if the field is missing. */
  value: unknown;
  /** Completes "must be …". */
  expected: string;
  /** Such as "a number where a string belongs". */
  problem: string;
}

/**
 * Gives the first mismatch in a value, or with `findsAll` every one. It runs on each recorded message, so it
 * allocates nothing for a good value.
 */
export type Shape = (value: unknown, findsAll?: boolean) => Mismatch[] | undefined;

function kindOf(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'an array' : 'an object';
  return `a ${typeof value}`;
}

export function mismatch(value: unknown, expected: string, found = kindOf(value)): Mismatch[] {
  return [{ steps: [], value, expected, problem: `${found} where ${expected} belongs` }];
}

/** Adds the mismatches of the member at `step` to those of its container. */
function addBelow(step: string | number, ofMember: Mismatch[], found: Mismatch[] = []): Mismatch[] {
  for (const one of ofMember) found.push({ ...one, steps: [step, ...one.steps] });
  return found;
}

export function is(expected: string, test: (value: unknown) => boolean): Shape {
  return (value) => (test(value) ? undefined : mismatch(value, expected));
}

export const text = is('a string', (value) => typeof value === 'string');
export const number = is('a number', (value) => typeof value === 'number');
export const integer = is('an integer', Number.isSafeInteger);
export const boolean = is('true or false', (value) => typeof value === 'boolean');

/** A field that may be left out, which is not the same as `null`. */
export function maybe(shape: Shape): Shape {
  return (value, findsAll) => (value === undefined ? undefined : shape(value, findsAll));
}

export function orNull(shape: Shape): Shape {
  return (value, findsAll) => (value === null ? undefined : shape(value, findsAll));
}

export function oneOf(...allowed: string[]): Shape {
  const expected = allowed.map((word) => `"${word}"`).join(' or ');
  return (value) => {
    if (typeof value !== 'string') return mismatch(value, expected);
    return allowed.includes(value)
      ? undefined
      : mismatch(value, expected, JSON.stringify(truncate(value, 40)));
  };
}

export function listOf(item: Shape): Shape {
  return (value, findsAll) => {
    if (!Array.isArray(value)) return mismatch(value, 'an array');
    let found: Mismatch[] | undefined;
    for (let at = 0; at < value.length && (findsAll || !found); at++) {
      const ofItem = item(value[at], findsAll);
      if (ofItem) found = addBelow(at, ofItem, found);
    }
    return found;
  };
}

/** An object with these fields. Any further field must have the shape `other`, if that is given. */
export function object(fields: Record<string, Shape> = {}, other?: Shape): Shape {
  const known = Object.entries(fields).map(([key, shape]) => ({ key, shape, isOptional: !shape(undefined) }));
  const keys = new Set(Object.keys(fields));
  return (value, findsAll) => {
    if (!isObject(value)) return mismatch(value, 'an object');
    let found: Mismatch[] | undefined;
    for (const { key, shape, isOptional } of known) {
      const field = value[key];
      const ofField = isOptional && field === undefined ? undefined : shape(field, findsAll);
      if (ofField) found = addBelow(key, ofField, found);
      if (found && !findsAll) return found;
    }
    if (!other) return found;
    for (const key in value) {
      const ofField = keys.has(key) ? undefined : other(value[key], findsAll);
      if (ofField) found = addBelow(key, ofField, found);
      if (found && !findsAll) return found;
    }
    return found;
  };
}

export const mapOf = (member: Shape) => object({}, member);

/** An object whose `type` says which shape it has. */
export function tagged(shapes: Record<string, Shape>): Shape {
  const byType = new Map<unknown, Shape>(Object.entries(shapes));
  const unknownType = object({ type: oneOf(...Object.keys(shapes)) });
  return (value, findsAll) => ((isObject(value) && byType.get(value.type)) || unknownType)(value, findsAll);
}
