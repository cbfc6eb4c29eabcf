import { setTimeout as pause } from 'node:timers/promises';
import { maskUrl } from '../../../shared/masking/http';
import { readStart } from './body';
import type { HttpCaller } from './caller';
import { networkErrorOf } from './fetch';

const POLL_MS = 5000;
const PATIENCE_MS = 5000;

async function check(exchanger: HttpCaller, url: string) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const response = await exchanger.fetch(url, { signal });
    const body = await readStart(response);
    const { ok: isUp, status } = response;
    return { isUp, outcome: `HTTP ${status}`, body: isUp ? undefined : exchanger.excerpt(body) };
  } catch (error) {
    const outcome = signal.aborted ? `no answer in ${PATIENCE_MS / 1000} s` : networkErrorOf(error).message;
    return { isUp: false, outcome };
  }
}

/** Asks the health URL until `signal` says stop, and records each change. Resolves at the first answer. */
export async function pollHealth(
  exchanger: HttpCaller,
  url: string,
  signal: AbortSignal,
  last = '',
): Promise<void> {
  const found = await check(exchanger, url);
  if (signal.aborted) return;
  if (found.outcome !== last)
    exchanger.record({ type: 'health-check', run: exchanger.run, url: maskUrl(url), ...found });
  pause(POLL_MS, undefined, { signal }).then(
    () => void pollHealth(exchanger, url, signal, found.outcome),
    () => {},
  );
}
