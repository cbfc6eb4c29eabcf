import { truncate } from './format';
import { isObject } from './json';

export interface Mismatch {
  /** From the value that was checked, such as `.icons[0]`. */
  path: string;
  problem: string;
}

/** Finds the first place where a value differs from what is expected. It allocates nothing for a good one. */
export type Shape = (value: unknown) => Mismatch | undefined;

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'an array' : 'an object';
  return `a ${typeof value}`;
}

function wrong(value: unknown, expected: string, found = kindOf(value)): Mismatch {
  return { path: '', problem: `${value === undefined ? 'nothing' : found} where ${expected} belongs` };
}

const below = (step: string, { path, problem }: Mismatch): Mismatch => ({ path: step + path, problem });

export function is(expected: string, test: (value: unknown) => boolean): Shape {
  return (value) => (test(value) ? undefined : wrong(value, expected));
}

export const string = is('a string', (value) => typeof value === 'string');
export const number = is('a number', (value) => typeof value === 'number');
export const integer = is('an integer', Number.isSafeInteger);
export const boolean = is('true or false', (value) => typeof value === 'boolean');

export function oneOf(...allowed: string[]): Shape {
  const expected = allowed.map((word) => `"${word}"`).join(' or ');
  return (value) => {
    if (typeof value !== 'string') return wrong(value, expected);
    return allowed.includes(value) ? undefined : wrong(value, expected, JSON.stringify(truncate(value, 40)));
  };
}

export function arrayOf(item: Shape): Shape {
  return (value) => {
    if (!Array.isArray(value)) return wrong(value, 'an array');
    for (let at = 0; at < value.length; at++) {
      const mismatch = item(value[at]);
      if (mismatch) return below(`[${at}]`, mismatch);
    }
    return undefined;
  };
}

/** An object with these fields. A name that ends in `?` may be left out, which is not the same as `null`. */
export function object(fields: Record<string, Shape> = {}, other?: Shape): Shape {
  const known = Object.entries(fields).map(([name, shape]) => ({
    key: name.replace(/\?$/, ''),
    isOptional: name.endsWith('?'),
    shape,
  }));
  const keys = new Set(known.map(({ key }) => key));
  return (value) => {
    if (!isObject(value)) return wrong(value, 'an object');
    for (const { key, isOptional, shape } of known) {
      const field = value[key];
      const mismatch = isOptional && field === undefined ? undefined : shape(field);
      if (mismatch) return below(`.${key}`, mismatch);
    }
    if (!other) return undefined;
    for (const key in value) {
      const mismatch = keys.has(key) ? undefined : other(value[key]);
      if (mismatch) return below(`.${truncate(key, 60)}`, mismatch);
    }
    return undefined;
  };
}

/** An object whose `type` says which shape it has. */
export function tagged(shapes: Record<string, Shape>): Shape {
  const byType = new Map<unknown, Shape>(Object.entries(shapes));
  const unknownType = object({ type: oneOf(...Object.keys(shapes)) });
  return (value) => ((isObject(value) && byType.get(value.type)) || unknownType)(value);
}
