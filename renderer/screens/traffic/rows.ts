import type { TrafficRow } from '../../../shared/traffic/api';
import type { RowStatus } from '../../../shared/traffic/traits';
import { href } from '../../state/route.svelte';

const OPEN: (RowStatus | undefined)[] = ['waiting', 'listening', 'needs input'];

/** More may yet come of it. */
export const isOpen = ({ status }: TrafficRow) => OPEN.includes(status);

export function toneOf(row: TrafficRow): string {
  return row.trouble ? 'failing' : isOpen(row) ? 'accent' : row.status === 'ok' ? 'ok' : 'dim';
}

export function statusOf({ status, progress }: TrafficRow): string | undefined {
  return status === 'waiting' && progress ? `${status}, ${progress}` : status;
}

/** How long it took, or has waited so far. */
export function durationOf({ took, status, time }: TrafficRow, now: number): number | undefined {
  return took ?? (status === 'waiting' ? Math.max(0, now - time) : undefined);
}

export interface Span {
  start: number;
  ms: number;
}

/** The time that these rows cover, to which the waterfall is scaled. */
export function spanOf(rows: TrafficRow[], now: number): Span {
  const start = rows[0]?.time ?? now;
  return { start, ms: Math.max(1, ...rows.map((row) => row.time + (durationOf(row, now) ?? 0) - start)) };
}

export const sessionHref = ({ session, index }: TrafficRow) =>
  href('instance', session, 'traffic', '', String(index));
