const HOUR_MS = 3_600_000;
/** Round widths, so that a live chart's buckets keep their edges. */
const WIDTHS_MS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].map((seconds) => seconds * 1000);

/** Time in equal buckets. */
export interface TimeAxis {
  start: number;
  bucketMs: number;
  count: number;
}

/** About `count` buckets at most, which hold both `from` and `to`. */
export function timeAxis(from: number, to: number, count: number): TimeAxis {
  const least = (to - from) / count;
  const bucketMs = WIDTHS_MS.find((ms) => ms >= least) ?? Math.ceil(least / HOUR_MS) * HOUR_MS;
  const start = Math.floor(from / bucketMs) * bucketMs;
  return { start, bucketMs, count: Math.max(0, Math.floor((to - start) / bucketMs)) + 1 };
}

export function bucketAt({ start, bucketMs }: TimeAxis, time: number): number {
  return Math.floor((time - start) / bucketMs);
}

/** The least of 1, 2, 5, 10, 20… that is no less than `value`. */
export function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return unit * ([1, 2, 5].find((step) => step * unit >= value) ?? 10);
}
