/**
 * Aborts after `ms`, or with `signal`. The timer holds on to both signals: in Node 20, an `AbortSignal.timeout`
 * that only `AbortSignal.any` refers to is collected as garbage, and never fires.
 */
export function timeLimit(ms: number, signal?: AbortSignal): AbortSignal {
  const late = new AbortController();
  const limit = signal ? AbortSignal.any([signal, late.signal]) : late.signal;
  setTimeout(() => limit.aborted || late.abort(), ms).unref();
  return limit;
}
