import { overlap, wordsIn } from '../../changes/similarity';
import { isNumeric, type Normal } from './branches';

/** A shorter opening sentence, such as "Optional.", says nothing of what a field is. */
const MIN_SUMMARY_WORDS = 4;

export function profileOf(name: string, { branches, notes: { description } }: Normal) {
  return {
    types: new Set(branches.map((branch) => (isNumeric(branch) ? 'number' : branch.type))),
    name: wordsIn(name),
    description: wordsIn(description),
    summary: wordsIn(typeof description === 'string' ? description.split(/[.!?]\s|\n/, 1)[0] : ''),
  };
}

type Profile = ReturnType<typeof profileOf>;

/** How likely it is that one field is another under a new name. 0 for not at all. */
export function renameScore(a: Profile, b: Profile, isOnlyRequiredPair: boolean): number {
  if (!overlap(a.types, b.types)) return 0;
  const name = overlap(a.name, b.name) ?? 0;
  const whole = overlap(a.description, b.description);
  if (whole === undefined) return name > 0.5 || isOnlyRequiredPair ? 0.01 + name : 0;
  // The first sentence says what a field is. The advice after it is rewritten more freely.
  const summary =
    Math.min(a.summary.size, b.summary.size) < MIN_SUMMARY_WORDS ? 0 : (overlap(a.summary, b.summary) ?? 0);
  const description = Math.max(whole, summary);
  return description >= 0.6 || (name >= 0.5 && description >= 0.25) ? name + description + whole : 0;
}
