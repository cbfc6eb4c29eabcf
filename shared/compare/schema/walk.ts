import type { SideName } from '../../changes/change';
import type { NormalSchema } from './branches';
import type { Difference, SchemaRole } from './difference';

/** A comparison under way, as the rules for each kind of keyword see it. */
export interface Walk extends Record<SideName, unknown> {
  direction: SchemaRole;
  verb: 'accepts' | 'returns';
  normal(side: SideName, node: unknown): NormalSchema;
  /** How two parts of the schemas differ. One that is absent allows anything. */
  compare(before: unknown, after: unknown): Difference[];
  /** For parts in a place, such as `not`, where allowing more can allow less. */
  allowsSame(before: unknown, after: unknown): boolean;
}
