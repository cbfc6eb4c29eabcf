import {
  isObject,
  isSameJson,
  limitDepth,
  MAX_JSON_DEPTH,
  pointer,
  stepsOf,
  tryParseJson,
  type JsonObject,
} from '../common/json';

const MUTED = '‹muted›';
const TIMESTAMP =
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?|\b\d\d?:\d\d:\d\d(\.\d+)?(\s[AP]M)?/g;
const UUID = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const TIME_FIELD = /(^|_)(time|timestamp|ts|date|at)$|[a-z](Time|Timestamp|Date|At)$/;
/** Fields of the protocol that say nothing of what a server answered. */
const ENVELOPE = ['_meta', 'resultType', 'ttlMs', 'cacheScope'];
const MAX_PATHS = 50;

export function muteText(text: string): string {
  return /\d/.test(text) ? text.replace(UUID, '‹uuid›').replace(TIMESTAMP, '‹time›') : text;
}

/** `muted` holds the steps of JSON Pointers, in which `*` is any one step. */
const below = (muted: string[][], step: string | number) =>
  muted.length === 0
    ? muted
    : muted.flatMap(([first, ...rest]) => (first === String(step) || first === '*' ? [rest] : []));

function normalised(value: unknown, key: string, muted: string[][], depth: number): unknown {
  if (muted.some(({ length }) => length === 0)) return MUTED;
  if (typeof value === 'string') {
    const inner = key === 'text' && /^\s*[{[]/.test(value) ? tryParseJson(value) : undefined;
    return inner === undefined ? muteText(value) : normalised(inner, '', muted, depth);
  }
  // Seconds or milliseconds since 1970, in a field that is named for a time.
  if (typeof value === 'number') return value > 1e9 && TIME_FIELD.test(key) ? '‹time›' : value;
  if (depth === MAX_JSON_DEPTH) return limitDepth(value, 0);
  if (Array.isArray(value)) return value.map((item, at) => normalised(item, '', below(muted, at), depth + 1));
  if (!isObject(value)) return value;
  const copy: JsonObject = {};
  for (const name of Object.keys(value).sort()) {
    if (depth === 0 && (ENVELOPE.includes(name) || (name === 'isError' && value[name] === false))) continue;
    const item = normalised(value[name], name, below(muted, name), depth + 1);
    // Assigning to this one name would set the prototype.
    if (name === '__proto__') Object.defineProperty(copy, name, { value: item, enumerable: true });
    else copy[name] = item;
  }
  return copy;
}

/** A result or parameters as they are compared: keys sorted, JSON inside text opened, and what always varies muted in plain sight. */
export function comparable(payload: JsonObject, mutedPaths: string[] = []): unknown {
  const muted = mutedPaths.map(stepsOf).filter(({ length }) => length > 0);
  return normalised(payload, '', muted, 0);
}

/** For `JSON.stringify`: leaves out what was muted, so that it does not matter whether it was there at all. */
export function withoutMuted(_key: string, value: unknown): unknown {
  if (!Array.isArray(value)) return value === MUTED ? undefined : value;
  return value.slice(0, value.findLastIndex((item) => item !== MUTED) + 1);
}

export function differingPaths(before: unknown, after: unknown, path = '', found: string[] = []): string[] {
  if (found.length >= MAX_PATHS || before === MUTED || after === MUTED || isSameJson(before, after))
    return found;
  const areAlike = (Array.isArray(before) && Array.isArray(after)) || (isObject(before) && isObject(after));
  if (!areAlike) {
    found.push(path);
    return found;
  }
  const a = new Map(Object.entries(before));
  const b = new Map(Object.entries(after));
  for (const key of new Set([...a.keys(), ...b.keys()]))
    differingPaths(a.get(key), b.get(key), path + pointer(key), found);
  return found;
}
