import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../attempt';
import { openMasters } from './pty';

const CLOSE_ON_EXEC = 0o2000000;

function survivesExec(fd: number): boolean {
  const info = attempt(() => readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1')) ?? '';
  const [, flags] = /^flags:\s*(\d+)/m.exec(info) ?? [];
  // One that has been closed must be left out: libuv may reuse its number to report a failed exec.
  return flags !== undefined && (parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
}

/**
 * The descriptors that a child would inherit. Under Electron on Linux they include Chromium's channels, and a
 * server that held one would keep the window waiting for a helper process that has died.
 */
export function inheritedDescriptors(): ReadonlySet<number> {
  if (process.platform !== 'linux' || (process as { type?: string }).type !== 'browser') return openMasters;
  return new Set(readdirSync('/proc/self/fd').map(Number).filter(survivesExec));
}
