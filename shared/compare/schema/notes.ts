import { quoted, quotedValues } from '../../changes/change';
import { isSameJson, pointer } from '../../common/json';
import { NOTES, type Normal } from './branches';
import { difference, type Difference } from './difference';

/** A model acts on descriptions and defaults, so a change to either is for a person to judge. */
export function noteDifferences({ notes: a }: Normal, { notes: b }: Normal): Difference[] {
  return NOTES.filter((key) => a[key] !== b[key]).flatMap((key) => {
    const [before, after] = [a[key], b[key]].map((value) =>
      value === false && key !== 'default' ? undefined : value,
    );
    if (isSameJson(before, after)) return [];
    const how = before === undefined ? 'now has a' : after === undefined ? 'no longer has a' : 'has a new';
    const predicate =
      key === 'default' && after !== undefined
        ? `now defaults to ${quotedValues([after])}`
        : `${how} ${key === 'description' || key === 'default' || key === 'title' ? key : `value for ${quoted(key)}`}`;
    return difference(
      key === 'title' || key === 'examples' ? 'harmless' : 'unknown',
      pointer(key),
      predicate,
    );
  });
}
