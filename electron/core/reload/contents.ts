import { digestOf } from '../digest';

/** A hash of each watched file, by its path. */
export type Contents = Map<string, string>;

export const digestOfContents = (contents: Contents) => digestOf([...contents].sort());

export function filesThatDiffer<State>(before: Map<string, State>, after: Map<string, State>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (file) => before.get(file) !== after.get(file),
  );
}
