import { bucketAt, type TimeAxis } from './axis';

/** A span may grow to this share of its age, which is about one bucket of a chart that reaches back to it. */
const WIDTH_PER_AGE = 1 / 60;
const THIN_EVERY = 60;
/** Thinning alone stays below this for years, but it cannot join spans across gaps. */
export const MAX_SPANS = 1500;
const ENDED_KEPT = 50;

export interface Load {
  /** The mean. */
  cpuPercent: number;
  /** The peak. */
  memoryBytes: number;
}

export interface UsageSpan extends Load {
  from: number;
  to: number;
}

function joined(a: UsageSpan, b: UsageSpan): UsageSpan {
  const first = a.to - a.from;
  const second = b.to - b.from;
  return {
    from: a.from,
    to: a.to + second,
    cpuPercent: (a.cpuPercent * first + b.cpuPercent * second) / (first + second),
    memoryBytes: Math.max(a.memoryBytes, b.memoryBytes),
  };
}

function thinned(spans: UsageSpan[], now: number): UsageSpan[] {
  const kept: UsageSpan[] = [];
  for (const span of spans) {
    const last = kept.at(-1);
    if (last?.to === span.from && span.to - last.from <= (now - span.to) * WIDTH_PER_AGE)
      kept[kept.length - 1] = joined(last, span);
    else kept.push(span);
  }
  return kept.slice(THIN_EVERY - MAX_SPANS);
}

/** What each instance has used, the older the coarser. */
export class UsageHistory {
  /** Those that ended longest ago come first. */
  readonly #instances = new Map<string, { spans: UsageSpan[]; added: number }>();

  of(id: string): UsageSpan[] {
    return this.#instances.get(id)?.spans ?? [];
  }

  /** What the instances that are running used between two surveys. */
  add(from: number, to: number, loads: [id: string, load: Load][]): void {
    if (to <= from) return;
    for (const [id, { cpuPercent, memoryBytes }] of loads) {
      const known = this.#instances.get(id) ?? { spans: [], added: 0 };
      this.#instances.delete(id);
      this.#instances.set(id, known);
      const last = known.spans.at(-1);
      // The clock was set back.
      if (last && from < last.to) continue;
      if (last?.to === from && last.cpuPercent === cpuPercent && last.memoryBytes === memoryBytes) {
        last.to = to;
        continue;
      }
      known.spans.push({ from, to, cpuPercent, memoryBytes });
      if (++known.added % THIN_EVERY === 0) known.spans = thinned(known.spans, to);
    }
    for (const id of this.#instances.keys())
      if (this.#instances.size > loads.length + ENDED_KEPT) this.#instances.delete(id);
  }
}

/** Nothing for a bucket in which nothing was measured. */
export function loadsOver(axis: TimeAxis, spans: UsageSpan[]): (Load | undefined)[] {
  const buckets = Array<UsageSpan | undefined>(axis.count).fill(undefined);
  for (const span of spans) {
    const last = Math.min(axis.count - 1, bucketAt(axis, span.to - 1));
    for (let at = Math.max(0, bucketAt(axis, span.from)); at <= last; at++) {
      const edge = axis.start + at * axis.bucketMs;
      const part = { ...span, from: Math.max(span.from, edge), to: Math.min(span.to, edge + axis.bucketMs) };
      const before = buckets[at];
      buckets[at] = before ? joined(before, part) : part;
    }
  }
  return buckets;
}
