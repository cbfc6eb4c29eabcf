import { setTimeout as pause } from 'node:timers/promises';
import { maskUrl } from '../../../shared/masking/http';
import { readStart } from './body';
import type { HttpCaller } from './caller';
import { networkErrorOf } from './fetch';

const POLL_MS = 5000;
const TIMEOUT_MS = 5000;

async function check(caller: HttpCaller, url: string) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await caller.fetch(url, { signal });
    const body = await readStart(response);
    const { ok: isUp, status } = response;
    return { isUp, outcome: `HTTP ${status}`, body: isUp ? undefined : caller.excerpt(body) };
  } catch (error) {
    const outcome = signal.aborted ? `no answer in ${TIMEOUT_MS / 1000} s` : networkErrorOf(error).message;
    return { isUp: false, outcome };
  }
}

/** Asks the health URL until `signal` says stop, and records each change. Resolves at the first answer. */
export async function pollHealth(
  caller: HttpCaller,
  url: string,
  signal: AbortSignal,
  last = '',
): Promise<void> {
  const found = await check(caller, url);
  if (signal.aborted) return;
  if (found.outcome !== last)
    caller.record({ type: 'health-check', run: caller.run, url: maskUrl(url), ...found });
  // The pause rejects when `signal` ends the polling.
  pause(POLL_MS, undefined, { signal }).then(
    () => void pollHealth(caller, url, signal, found.outcome),
    () => {},
  );
}
