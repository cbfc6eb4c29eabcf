import type { ChangeSeverity } from '../../changes/change';

/** What a difference does to the set of values that a schema allows. Whether that breaks anyone depends on the direction. */
export type Effect = 'narrowed' | 'widened' | 'removed' | 'extended' | 'unknown' | 'harmless';

export type SchemaRole = 'input' | 'output';

export interface Difference {
  effect: Effect;
  /** Below the schemas that were compared. */
  path: string;
  /** The field that it is about, as a caller would write it: `items[].id`. Empty for the whole value. */
  field: string;
  /** What follows the field's name in a sentence. */
  predicate: string;
  renamedFrom?: string;
  /** Within a recursion, the same for one difference by whichever path it was reached. */
  origin?: string;
}

export const difference = (effect: Effect, path: string, predicate: string): Difference => ({
  effect,
  path,
  field: '',
  predicate,
});

export function under(path: string, field: string, differences: Difference[]): Difference[] {
  if (path === '' && field === '') return differences;
  const joined = (inner: string) =>
    field === '' || inner === '' || inner.startsWith('[') ? field + inner : `${field}.${inner}`;
  return differences.map((inner) => ({ ...inner, path: path + inner.path, field: joined(inner.field) }));
}

export function severityOf(effect: Effect, direction: SchemaRole): ChangeSeverity {
  if (effect === 'unknown') return 'review';
  return effect === 'removed' || effect === (direction === 'input' ? 'narrowed' : 'widened')
    ? 'breaking'
    : 'compatible';
}
