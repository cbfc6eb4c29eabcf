/** `response`: one that answers no request. `other`: a bad frame, or a line that was withheld or too large. */
export const KINDS = ['event', 'trouble', 'request', 'notification', 'response', 'stderr', 'other'] as const;
export const SOURCES = ['deck', 'client', 'server', 'stderr'] as const;
export const STATUSES = [
  undefined,
  'ok',
  'error',
  'tool error',
  'not supported',
  'needs input',
  'waiting',
  'listening',
  'cancelled',
  'no answer',
  'bad frame',
] as const;

export type RowKind = (typeof KINDS)[number];
export type RowStatus = NonNullable<(typeof STATUSES)[number]>;

export function isFailure(status: RowStatus | undefined): boolean {
  return status === 'error' || status === 'tool error';
}

export function isProblem(kind: RowKind, status: RowStatus | undefined): boolean {
  return kind === 'trouble' || isFailure(status) || status === 'no answer' || status === 'bad frame';
}
