import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from './attempt';

const CLOSE_ON_EXEC = 0o2000000;

function survivesExec(fd: number): boolean {
  const info = attempt(() => readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1')) ?? '';
  const [, flags] = /^flags:\s*(\d+)/m.exec(info) ?? [];
  // One that has been closed must be left out: libuv may reuse its number to report a failed exec.
  return flags !== undefined && (parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
}

/**
 * Under Electron on Linux, Chromium's threads open files and channels at any moment that a child would inherit.
 * A server that held one would keep the window waiting for a helper process that has died.
 */
export const opensDescriptorsUnseen =
  process.platform === 'linux' && (process as { type?: string }).type === 'browser';

/** The descriptors of ours that a child would inherit right now. */
export function inheritedDescriptors(): ReadonlySet<number> {
  if (!opensDescriptorsUnseen) return openMasters;
  return new Set(readdirSync('/proc/self/fd').map(Number).filter(survivesExec));
}

/** openpty does not set close-on-exec, so each child must be kept from inheriting these. */
export const openMasters = new Set<number>();
