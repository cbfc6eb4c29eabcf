import type { Branch } from './branches';
import type { Difference } from './difference';

/** A shared part is reported at each place that uses it, but places can double at every level. */
const MAX_REPEATS = 2000;

interface ComparedPair {
  /** Unset while the pair is being compared. */
  differences?: Difference[];
  /** It was worked out while a pair that it refers back to was taken to be the same. */
  isTentative: boolean;
}

/** A recursion has paths without end to each difference, so one has to stand for all. */
function byShortestPath(differences: Difference[], key: string): Difference[] {
  const shortest = new Map<string, Difference>();
  for (const one of differences) {
    const origin = one.origin ?? `${key} ${one.effect} ${one.field} ${one.predicate}`;
    if (one.field.length < (shortest.get(origin)?.field.length ?? Infinity))
      shortest.set(origin, { ...one, origin });
  }
  return [...shortest.values()];
}

/** The pairs of branches met in one comparison, so that each is worked out once however many paths lead to it. */
export class ComparedPairs {
  /** How many answers so far have left out what is reported further up a recursion. */
  assumptions = 0;
  #repeats = 0;
  readonly #ids = new Map<unknown, number>();
  readonly #visits = new Map<string, ComparedPair>();
  readonly #tentative: string[] = [];

  once(a: Branch, b: Branch, compare: () => Difference[]): Difference[] {
    const key = `${this.#keyOf(a)}|${this.#keyOf(b)}`;
    const known = this.#visits.get(key);
    if (known) {
      const { differences = [], isTentative } = known;
      if (isTentative) {
        this.assumptions++;
        return differences;
      }
      this.#repeats += differences.length;
      return this.#repeats > MAX_REPEATS
        ? [...new Map(differences.map((one) => [one.effect, one])).values()]
        : differences;
    }
    const assumptions = this.assumptions;
    this.#visits.set(key, { isTentative: true });
    const found = compare();
    const isTentative = this.assumptions > assumptions;
    const differences = isTentative ? byShortestPath(found, key) : found;
    this.#visits.set(key, { differences, isTentative });
    if (isTentative) this.#tentative.push(key);
    return differences;
  }

  /** For a comparison whose differences may be discarded, so later ones must not assume that they were reported. */
  trial(compare: () => Difference[]): Difference[] {
    const start = this.#tentative.length;
    const differences = compare();
    if (differences.length > 0) for (const key of this.#tentative.splice(start)) this.#visits.delete(key);
    return differences;
  }

  /** By identity, which every reference to a part shares. */
  #keyOf({ type, keywords, values }: Branch): string {
    let key = `${type} ${this.#idOf(values)}`;
    for (const name of Object.keys(keywords)) key += ` ${this.#idOf(name)}:${this.#idOf(keywords[name])}`;
    return key;
  }

  #idOf(part: unknown): number {
    const id = this.#ids.get(part) ?? this.#ids.size;
    this.#ids.set(part, id);
    return id;
  }
}
