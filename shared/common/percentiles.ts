/** By nearest rank. Undefined for no values. */
export function percentiles(values: number[], shares: number[]): (number | undefined)[] {
  const sorted = Float64Array.from(values).sort();
  return shares.map((share) => sorted[Math.ceil(sorted.length * share) - 1]);
}
