import type { Socket } from 'node:net';
import { SAVE_GRACE_MS } from '../../../shared/session/lifecycle';
import { logged } from '../os/error-log';
import { spawnChild } from '../os/spawn';

/**
 * Each line on descriptor 3 is the process that we started, or "-" once it has exited, and then its tree's groups.
 * When we have gone, that process is killed, as a client that killed us meant it to be. The output of the rest is
 * read from 4 and 5 meanwhile, since a broken pipe would end them. Those do not block, so each read returns.
 */
const SCRIPT = `(while read -r first rest; do
  if [ "$first" = close-stdout ]; then exec 4</dev/null; else root=$first groups=$rest; fi
done <&3
[ "$root" = - ] || kill -s KILL "$root"
for signal in TERM KILL; do
  tenths=${SAVE_GRACE_MS / 100}
  while [ $((tenths -= 1)) -ge 0 ]; do
    groups=$(for group in $groups; do kill -s 0 -- "$group" && echo "$group"; done)
    [ -n "$groups" ] || exit
    head -c 1000000 <&4; head -c 1000000 <&5
    sleep 0.1
  done
  kill -s $signal -- $groups
done) &`;

/** Takes the watchdog's place for a run whose client is leaving, and gives it time to save after we have gone. */
export class PatientWatchdog {
  readonly #pipe?: Socket;

  /** Takes our descriptors for the run's output, where they are still open. */
  constructor(stdout: number | undefined, stderr: number | undefined) {
    const child = spawnChild('/bin/sh', ['-c', SCRIPT, 'mcpdeck-patient-watchdog'], {
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', stdout ?? 'ignore', stderr ?? 'ignore'],
    });
    child.on('error', logged('Starting a watchdog')).unref();
    if (child.pid === undefined) return;
    this.#pipe = (child.stdio[3] as Socket).on('error', logged('Writing to a watchdog')).unref();
  }

  get hasStarted(): boolean {
    return this.#pipe !== undefined;
  }

  guard(root: number | undefined, groups: number[]): void {
    this.#pipe?.write(`${[root ?? '-', ...groups.map((id) => -id)].join(' ')}\n`);
  }

  /** Its copy would keep the server from finding out that nobody reads. */
  closeStdout(): void {
    this.#pipe?.write('close-stdout\n');
  }

  dismiss(): void {
    this.#pipe?.end('-\n');
  }
}
