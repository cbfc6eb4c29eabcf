import * as z from 'zod/mini';
import { index, safeId as session } from '../common/argument-shapes';
import type { HttpExchange } from '../session/http';
import type { JournalRecord, Mark } from '../session/journal';
import { MAX_FILTER_LENGTH } from './filter';
import type { RowKind, RowStatus } from './traits';

export interface TrafficRow {
  session: string;
  server: string;
  client: string;
  /** Its number in its session, which never changes. */
  index: number;
  time: number;
  from: JournalRecord['from'];
  kind: RowKind;
  method?: string;
  tool?: string;
  label: string;
  detail: string;
  status?: RowStatus;
  trouble: boolean;
  /** What MCP Deck had to do with it. */
  mark?: Mark;
  /** For a restart that changed the tools, the new run. */
  changedRun?: number;
  httpStatus?: number;
  took?: number;
  size?: number;
  /** The call that it belongs under. */
  parent?: number;
  /** How many rows belong under it: progress, a cancellation, further rounds, looks at its task. */
  children: number;
  /** The last that was reported, such as "60%". */
  progress?: string;
}

export interface TrafficPage {
  start: number;
  rows: TrafficRow[];
  shown: number;
  /** Without the filter. */
  total: number;
  /** Below 1 while recordings are being indexed or searched; ask again. */
  indexed: number;
}

export interface TrafficPart {
  title: string;
  /** Exactly as it was sent, less what was masked; the start only, if `length` is more. */
  text: string;
  length: number;
  isJson: boolean;
  /** Whatever was masked, cut or mended in it. */
  notes: string[];
}

export interface TrafficDetail {
  row: TrafficRow;
  /** The row's own line, then any answer. For a call of several rounds that is the last round's. */
  parts: TrafficPart[];
  /** The last of the rows that belong under it. */
  children: TrafficRow[];
  /** The HTTP exchange that it is, or that carried it. */
  http?: HttpExchange;
  /** What the server wrote between the request and its answer. */
  stderr: { lines: { time: number; text: string }[]; isCut: boolean };
}

export interface Latency {
  calls: number;
  errors: number;
  p50?: number;
  p95?: number;
}

/** A restart or an exit. A `failure` is an exit that was not asked for, or a start that went wrong. */
export interface RunMark {
  time: number;
  label: string;
  kind: 'restart' | 'exit' | 'failure';
}

export interface TrafficStats {
  start: number;
  bucketMs: number;
  /** By when each call was sent. Handshakes, pings and streams are not calls. */
  buckets: Latency[];
  /** `tokens` is the median result's, and `totalTokens` that of all. */
  tools: (Latency & { tool: string; tokens?: number; totalTokens: number })[];
  marks: RunMark[];
  indexed: number;
}

/** Some sessions merged by time, or those that are live, or every recording. */
const scope = z.union([z.array(session), z.enum(['live', 'all'])]);
const query = z.object({
  scope,
  filter: z.string().check(z.maxLength(MAX_FILTER_LENGTH)),
  folds: z.boolean(),
});

export type TrafficQuery = z.output<typeof query>;

export const TRAFFIC_ARGUMENTS = {
  /** A start of `null` asks for the last rows. A new query ends the search for the one before. */
  traffic: z.tuple([query, z.nullable(index), index.check(z.maximum(500))]),
  /** Where a row is among those shown, or would be. */
  trafficPosition: z.tuple([query, session, index]),
  trafficDetail: z.tuple([session, index]),
  /** Up to a million characters, from an offset, of one of a detail's parts. */
  trafficText: z.tuple([session, index, index, index]),
  /** For completion. */
  trafficNames: z.tuple([scope]),
  /** In about this many buckets, over the whole session or its last so many milliseconds. */
  trafficStats: z.tuple([session, index.check(z.minimum(1), z.maximum(500)), z.nullable(index)]),
  cancelSearch: z.tuple([]),
};

export interface TrafficResults {
  traffic: TrafficPage;
  trafficPosition: number;
  trafficDetail: TrafficDetail;
  trafficText: string;
  trafficNames: Record<'method' | 'tool' | 'server' | 'client', string[]>;
  trafficStats: TrafficStats;
}
