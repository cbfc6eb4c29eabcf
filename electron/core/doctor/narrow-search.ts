type Weighted = { weight: number };
type Attempt<T> = (chosen: T[]) => Promise<boolean>;

/** More than this, and a search is more likely chasing chance than a cause. */
const MOST_CAUSES = 8;
/** A single cause among 128 is found and repeated within this many launches. */
const LAUNCH_BUDGET = 10;
const FEWEST_CHECKS = 2;
/** Whatever its odds, a server that fails at random gets through this many less than once in 100 times. */
const CONFIRMING_CHECKS = 6;

/** The length between `low` and `high` that best halves the weight of the items between them. */
function middleOf(items: Weighted[], low: number, high: number): number {
  const weights = items.slice(low, high).map(({ weight }) => weight);
  let rest = weights.reduce((sum, weight) => sum + weight) / 2;
  const passed = weights.findIndex((weight) => (rest -= weight) < -weight / 2);
  return Math.min(Math.max(low + passed, low + 1), high - 1);
}

/**
 * A smallest set of items that makes an attempt succeed, given that none fails and all succeed. The last item
 * of the shortest prefix that succeeds is needed; the others, if any, come before it.
 */
async function bisect<T extends Weighted>(items: T[], attempt: Attempt<T>): Promise<T[] | undefined> {
  const needed: T[] = [];
  for (let high = items.length; high > 0 && needed.length < MOST_CAUSES; high--) {
    for (let low = 0; high - low > 1;) {
      const middle = middleOf(items, low, high);
      if (await attempt([...needed, ...items.slice(0, middle)])) high = middle;
      else low = middle;
    }
    needed.push(...items.slice(high - 1, high));
    if (await attempt([...needed])) return needed;
    // Before searching for another needed item, check that the results so far can be repeated.
    const before = items.slice(0, high - 1);
    if (!(await attempt([...needed, ...before])) || (await attempt([...needed.slice(0, -1), ...before])))
      return undefined;
  }
  return undefined;
}

/** What chance is least likely to bring next: the rarer outcome so far, and otherwise the last one again. */
function hardestToFake(outcomes: boolean[]): boolean {
  const lead = outcomes.reduce((sum, outcome) => sum + (outcome ? 1 : -1), 0);
  return lead === 0 ? outcomes.at(-1) === true : lead < 0;
}

/**
 * The items that an attempt needs, or undefined if the outcomes do not repeat. Bisection names something
 * even when outcomes are random, so the launches that are left go to repeating the result and its opposite.
 * Among 100 items too few are left to rule chance out, since a tenth of all series of 10 outcomes name one.
 * `failedTwice`: the failure has been repeated already, which took one of those launches.
 */
export async function findNeeded<T extends Weighted>(
  items: T[],
  attempt: Attempt<T>,
  failedTwice = false,
): Promise<{ needed: T[]; isConfirmed: boolean } | undefined> {
  const outcomes: boolean[] = [];
  const tries = async (chosen: T[]) => {
    const outcome = await attempt(chosen);
    outcomes.push(outcome);
    return outcome;
  };
  const needed = await bisect(items, tries);
  if (!needed) return undefined;
  const isSingle = needed.length === 1;
  const spare = Math.max(LAUNCH_BUDGET - outcomes.length, FEWEST_CHECKS) - Number(failedTwice);
  const checks = isSingle
    ? Math.min(spare, CONFIRMING_CHECKS)
    : Math.max(CONFIRMING_CHECKS + 2, 2 * needed.length);
  for (let check = 0; check < checks; check++) {
    // Of several items, each is left out in its turn.
    const isWhole = isSingle ? hardestToFake(outcomes) : check % 2 === 0;
    const omitted = isWhole ? undefined : needed[(check >> 1) % needed.length];
    if ((await tries(needed.filter((item) => item !== omitted))) !== isWhole) return undefined;
  }
  return { needed, isConfirmed: checks >= CONFIRMING_CHECKS };
}
