import { asObject } from '../common/json';
import { itemKey } from './items';

/** The calls, other than of tools, that change nothing. */
export const READS = ['resources/read', 'prompts/get', 'completion/complete'];

/** The tools that the last list marks read-only, unless any list has them without that mark. */
export function readOnlyTools(...lists: unknown[][]): Set<string> {
  const named = (list: unknown[], isReadOnly: boolean) =>
    list.flatMap((tool) =>
      (asObject(asObject(tool).annotations).readOnlyHint === true) === isReadOnly
        ? (itemKey('tools', tool) ?? [])
        : [],
    );
  const unsafe = new Set(lists.flatMap((list) => named(list, false)));
  return new Set(named(lists.at(-1) ?? [], true).filter((name) => !unsafe.has(name)));
}
