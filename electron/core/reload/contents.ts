import { hashOf } from '../os/hash';

/** A hash of each watched file, by its path. */
export type Contents = Map<string, string>;

export const hashOfContents = (contents: Contents) => hashOf([...contents].sort());

export function filesThatDiffer<State>(before: Map<string, State>, after: Map<string, State>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (file) => before.get(file) !== after.get(file),
  );
}
