type Weighted = { weight: number };
type Attempt<T> = (chosen: T[]) => Promise<boolean>;

/** More than this, and a search is more likely chasing chance than a cause. */
const MOST_CAUSES = 8;
/** A single cause among 128 is found and confirmed within this many launches. */
const LAUNCH_BUDGET = 10;
const FEWEST_CHECKS = 2;
const MOST_CHECKS = 6;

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
    // Before a search for one more, what it rests on must repeat.
    const before = items.slice(0, high - 1);
    if (!(await attempt([...needed, ...before])) || (await attempt([...needed.slice(0, -1), ...before])))
      return undefined;
  }
  return undefined;
}

/**
 * The items that an attempt needs, or undefined if the outcomes do not repeat. Bisection names something
 * even when outcomes are random, so the launches that are left go to repeating the result and its opposite.
 * `failedTwice`: the failure has been repeated already, which stands for one of those.
 */
export async function findNeeded<T extends Weighted>(
  items: T[],
  attempt: Attempt<T>,
  failedTwice = false,
): Promise<{ needed: T[]; isWellTested: boolean } | undefined> {
  let launches = 0;
  const needed = await bisect(items, (chosen) => (launches++, attempt(chosen)));
  if (!needed) return undefined;
  const spare = Math.min(Math.max(LAUNCH_BUDGET - launches, FEWEST_CHECKS), MOST_CHECKS);
  const checks =
    needed.length === 1 ? spare - Number(failedTwice) : Math.max(MOST_CHECKS + 2, 2 * needed.length);
  for (let check = 0; check < checks; check++) {
    // Success comes first, so twice in a row, which a server that fails every other time cannot do.
    const omitted = check % 2 === 0 ? undefined : needed[(check >> 1) % needed.length];
    if ((await attempt(needed.filter((item) => item !== omitted))) !== (omitted === undefined))
      return undefined;
  }
  return { needed, isWellTested: checks >= MOST_CHECKS - 1 };
}
