import type { Latency } from '../../../shared/traffic/api';

/** Whole numbers by how often each came, so that a percentile sorts only the distinct ones. */
export class Distribution {
  readonly #counts = new Map<number, number>();
  #size = 0;
  total = 0;

  /** A weight of -1 takes a value out again. */
  add(value: number, weight: 1 | -1): void {
    const count = (this.#counts.get(value) ?? 0) + weight;
    if (count === 0) this.#counts.delete(value);
    else this.#counts.set(value, count);
    this.#size += weight;
    this.total += value * weight;
  }

  /** By nearest rank. Undefined for no values. */
  percentiles(shares: number[]): (number | undefined)[] {
    const sorted = Float64Array.from(this.#counts.keys()).sort();
    return shares.map((share) => {
      let left = Math.ceil(this.#size * share);
      return sorted.find((value) => (left -= this.#counts.get(value) ?? 0) <= 0);
    });
  }
}

export interface Call {
  time: number;
  tool: string;
  failed: boolean;
  took?: number;
  tokens?: number;
}

export class Tally {
  calls = 0;
  #errors = 0;
  readonly #times = new Distribution();
  #latency?: Latency;

  add({ failed, took }: Call, weight: 1 | -1): void {
    this.calls += weight;
    if (failed) this.#errors += weight;
    if (took !== undefined) this.#times.add(took, weight);
    this.#latency = undefined;
  }

  get latency(): Latency {
    if (this.#latency) return this.#latency;
    const [p50, p95] = this.#times.percentiles([0.5, 0.95]);
    return (this.#latency = { calls: this.calls, errors: this.#errors, p50, p95 });
  }
}
