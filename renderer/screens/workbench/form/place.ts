import type { Variant } from '../../../../shared/workbench/form-fields';
import { stepsOf } from '../../../../shared/common/json';
import type { Violation } from '../../../../shared/workbench/api';

export type Suggest = (field: string, typed: string) => Promise<string[]>;

/** Where in a form an editor stands. */
export interface Place {
  root: unknown;
  steps: (string | number)[];
  /** Those at this place or within it. */
  violations: Violation[];
  suggest?: Suggest;
}

export function within(place: Place, step: string | number): Place {
  const violations = place.violations.filter(
    ({ pointer }) => stepsOf(pointer)[place.steps.length] === String(step),
  );
  return { ...place, steps: [...place.steps, step], violations };
}

/** The props of an editor that holds other editors. */
export interface PartsProps<Kind> {
  variant: Extract<Variant, { kind: Kind }>;
  place: Place;
  value: unknown;
  onchange: (value: unknown) => void;
}
