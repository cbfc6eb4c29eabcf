import type { SideName } from './change';

const FILLER = new Set('a an the of to and or in on for with is be by it its this that from as'.split(' '));
/** Past this many candidate pairs, only names that differ in spelling alone are paired. */
const MAX_PAIRS = 250_000;

export function wordsIn(text: unknown): Set<string> {
  const words =
    (typeof text === 'string' ? text.slice(0, 2000) : '')
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)s$/, '')));
}

/** From 0 to 1. Nothing, if neither has any word to go by. */
export function overlap(a: Set<string>, b: Set<string>): number | undefined {
  if (a.size + b.size === 0) return undefined;
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return (2 * shared) / (a.size + b.size);
}

const spelling = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Pairs what went with what came, likeliest first. `score` gives 0 for a pair that is no rename. */
export function findRenames<Profile>(
  removed: string[],
  added: string[],
  profileOf: (side: SideName, name: string) => Profile,
  score: (from: Profile, to: Profile) => number,
): Map<string, string> {
  const renames = new Map<string, string>();
  if (removed.length === 0 || added.length === 0) return renames;
  const bySpelling = new Map(added.map((name) => [spelling(name), name]));
  const scored = removed.length * added.length > MAX_PAIRS ? [] : added;
  const newcomers = scored.map((to) => ({ to, profile: profileOf('after', to) }));
  const candidates = removed.flatMap((from) => {
    const respelled = bySpelling.get(spelling(from));
    if (respelled !== undefined) return { from, to: respelled, score: Infinity };
    if (newcomers.length === 0) return [];
    const own = profileOf('before', from);
    return newcomers
      .map(({ to, profile }) => ({ from, to, score: score(own, profile) }))
      .filter((pair) => pair.score > 0);
  });
  candidates.sort((a, b) => b.score - a.score || a.from.localeCompare(b.from) || a.to.localeCompare(b.to));
  const taken = new Set<string>();
  for (const { from, to } of candidates) {
    if (renames.has(from) || taken.has(to)) continue;
    renames.set(from, to);
    taken.add(to);
  }
  return renames;
}
