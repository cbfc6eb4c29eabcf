import type { SideName } from '../../changes/change';
import type { JsonObject } from '../../common/json';
import type { Normal } from './branches';
import type { Difference, Direction } from './difference';

/** A comparison under way, as the rules for each kind of keyword see it. */
export interface Walk extends Record<SideName, unknown> {
  direction: Direction;
  verb: 'accepts' | 'returns';
  normal(side: SideName, node: unknown): Normal;
  /** How two parts of the schemas differ. One that is absent allows anything. */
  compare(before: unknown, after: unknown): Difference[];
  /** For parts in a place, such as `not`, where allowing more can allow less. */
  allowsSame(before: unknown, after: unknown): boolean;
}

/** A schema's names are the server's, and one may be `constructor`. */
export const ownField = (object: JsonObject, key: string) =>
  Object.hasOwn(object, key) ? object[key] : undefined;
