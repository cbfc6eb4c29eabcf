import { stringifyExact } from '../common/exact-json';
import { isObject, MAX_JSON_DEPTH, pointer } from '../common/json';
import type { Exchange } from './api';

const BUDGET = 1_000_000;
const LONGEST_STRING = 200_000;
/** Past the budget, what says what a thing is (its type, its URI) still gets through. */
const SHORT_STRING = 500;
const FEWEST_FIELDS = 20;
/** What a value costs beyond its characters, so that many small ones add up too. */
const VALUE_COST = 10;

/** About a megabyte of a value, in its own shape, and where it was cut. */
export function abridge(whole: unknown): { json: string; cuts: Exchange['cuts'] } {
  const cuts: Exchange['cuts'] = [];
  const path: (string | number)[] = [];
  let left = BUDGET;
  const noteCut = (length: number) => cuts.push({ pointer: pointer(...path), length });

  function within<Key extends string | number>(
    keys: Iterable<Key>,
    count: number,
    fewest: number,
    at: (key: Key) => unknown,
  ) {
    const kept: [Key, unknown][] = [];
    for (const key of keys) {
      if (
        path.length >= MAX_JSON_DEPTH ||
        left - String(key).length <= -BUDGET ||
        (left <= 0 && kept.length >= fewest)
      )
        break;
      left -= VALUE_COST + String(key).length;
      path.push(key);
      kept.push([key, visit(at(key))]);
      path.pop();
    }
    if (kept.length < count) noteCut(count);
    return kept;
  }

  function visit(value: unknown): unknown {
    if (Array.isArray(value))
      return within(value.keys(), value.length, 1, (at) => value[at]).map(([, item]) => item);
    if (isObject(value)) {
      const keys = Object.keys(value);
      return Object.fromEntries(within(keys, keys.length, FEWEST_FIELDS, (key) => value[key]));
    }
    if (typeof value !== 'string') return value;
    const text = value.slice(0, Math.min(LONGEST_STRING, Math.max(SHORT_STRING, left)));
    if (text.length < value.length) noteCut(value.length);
    left -= text.length;
    return text;
  }

  return { json: stringifyExact(visit(whole)), cuts };
}
