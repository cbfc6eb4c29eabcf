import { CHARACTERS_PER_TOKEN } from '../../../shared/inventory/items';
import { percentiles } from '../../../shared/percentiles';
import { isWork } from '../../../shared/protocol/messages';
import { describeEvent } from '../../../shared/session/events';
import type { Latency, TrafficStats } from '../../../shared/traffic/api';
import type { RowFacts } from '../../../shared/traffic/row-facts';
import { firstWhere } from '../../../shared/traffic/selection';
import { isFailure } from '../../../shared/traffic/traits';
import { readPart } from '../sessions/journal-reader';

const MARKS_KEPT = 200;
/** Round widths, so that a live chart's buckets keep their edges. */
const BUCKETS_MS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map((seconds) => seconds * 1000);

class Tally {
  calls = 0;
  errors = 0;
  readonly times: number[] = [];
  readonly tokens: number[] = [];

  add({ status, took }: RowFacts): void {
    this.calls++;
    if (isFailure(status) || status === 'no answer') this.errors++;
    if (took !== undefined) this.times.push(took);
  }

  get latency(): Latency {
    const [p50, p95] = percentiles(this.times, [0.5, 0.95]);
    return { calls: this.calls, errors: this.errors, p50, p95 };
  }
}

/** The calls of one session over time and by tool, from its rows alone. */
export function statsOf(
  file: string,
  facts: RowFacts,
  count: number,
  lastMs: number | null,
): Omit<TrafficStats, 'indexed'> {
  const { rows, state } = facts.timeline;
  const end = facts.isOver ? state.lastTime : Math.max(facts.now, state.lastTime);
  const from = lastMs === null ? (rows.count > 0 ? rows.time(0) : end) : end - lastMs;
  const least = (end - from) / count;
  const bucketMs = BUCKETS_MS.find((ms) => ms >= least) ?? Math.ceil(least / 3_600_000) * 3_600_000;
  const start = from - (from % bucketMs);
  const buckets = Array.from({ length: Math.floor((end - start) / bucketMs) + 1 }, () => new Tally());
  const tools = new Map<string, Tally>();
  const marks: TrafficStats['marks'] = [];

  for (let row = firstWhere(rows.count, (at) => rows.time(at) >= start); row < rows.count; row++) {
    const { kind, parent } = facts.at(row);
    if (parent !== undefined) continue;
    if (kind === 'event' || kind === 'trouble') {
      const { record } = readPart(file, facts.first);
      const event = record.from === 'deck' ? record.event : undefined;
      const isStart = (event?.type === 'spawn' && !event.standby && event.run > 1) || event?.type === 'swap';
      if (event && (isStart || (kind === 'trouble' && event.type !== 'unreadable')))
        marks.push({ time: facts.time, label: describeEvent(event), trouble: kind === 'trouble' });
    }
    if (kind !== 'request' || facts.from !== 'client' || !isWork(facts.method)) continue;
    buckets[Math.floor((facts.time - start) / bucketMs)]?.add(facts);
    const { tool, answer, first, size } = facts;
    if (!tool) continue;
    const tally = tools.get(tool) ?? new Tally();
    tools.set(tool, tally);
    tally.add(facts);
    // The row's size is that of both its messages, and the two records have the same overhead.
    if (answer)
      tally.tokens.push(Math.max(0, size + answer.length - first.length) / 2 / CHARACTERS_PER_TOKEN);
  }

  return {
    ...{ start, bucketMs, marks: marks.slice(-MARKS_KEPT) },
    buckets: buckets.map(({ latency }) => latency),
    tools: Array.from(tools, ([tool, { latency, tokens }]) => ({
      ...{ tool, ...latency },
      tokens: Math.round(percentiles(tokens, [0.5])[0] ?? 0),
      totalTokens: Math.round(tokens.reduce((total, some) => total + some, 0)),
    })).sort((a, b) => b.calls - a.calls),
  };
}
