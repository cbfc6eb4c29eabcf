/** Whether `promise` settled in time. The timer never outlives the wait. */
export async function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, ms, false)));
  const settled = () => true;
  try {
    return await Promise.race([promise.then(settled, settled), late]);
  } finally {
    clearTimeout(timer);
  }
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Runs `task` one at a time. Calls made meanwhile share one further run, which starts after them. */
export function coalesced(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let queued: Promise<void> | undefined;
  const start = () => {
    queued = undefined;
    return (running = task());
  };
  return () => (queued ??= running.then(start, start));
}

/** Resolves when `promise` has settled or `signal` is aborted, whichever is first. */
export function untilAborted(promise: Promise<unknown>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      signal.removeEventListener('abort', finish);
      resolve();
    };
    signal.addEventListener('abort', finish);
    promise.then(finish, finish);
    if (signal.aborted) finish();
  });
}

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
