import { tryParseJson } from '../common/json';

export type Structure =
  | { type: 'null' }
  | { type: 'boolean'; value: boolean }
  | { type: 'number'; isInteger: boolean; value: number | bigint }
  | { type: 'string'; length: number; holdsJson?: Structure['type'] }
  | { type: 'array'; length: number; items: Structure[] }
  | { type: 'object'; keys: string[]; properties: Record<string, Structure> };

/** Clients that encode an argument twice send "42" or "{…}" where the value was meant. */
function typeEncodedIn(text: string): Structure['type'] | undefined {
  // Most strings are prose, and a parse that throws is slow.
  const value = /^\s*([[{"\d-]|(true|false|null)\s*$)/.test(text) ? tryParseJson(text) : undefined;
  if (value === undefined) return undefined;
  return value === null ? 'null' : Array.isArray(value) ? 'array' : (typeof value as Structure['type']);
}

/**
 * The type of a JSON value and of everything in it. Its depth must have been limited. A string's text is left
 * out: away from its name, a secret could not be masked.
 */
export function structureOf(value: unknown): Structure {
  if (typeof value === 'boolean') return { type: 'boolean', value };
  if (typeof value === 'number' || typeof value === 'bigint')
    return { type: 'number', isInteger: typeof value === 'bigint' || Number.isInteger(value), value };
  if (typeof value === 'string')
    return { type: 'string', length: value.length, holdsJson: typeEncodedIn(value) };
  if (Array.isArray(value)) return { type: 'array', length: value.length, items: value.map(structureOf) };
  if (typeof value !== 'object' || value === null) return { type: 'null' };
  const properties = Object.entries(value).map(([key, item]) => [key, structureOf(item)] as const);
  return { type: 'object', keys: Object.keys(value), properties: Object.fromEntries(properties) };
}
