import type { Exit } from '../../shared/session/journal';
import { SpawnFailure } from '../core/run/spawn-failure';
import type { StartedProcess } from '../core/run/start-process';

/** A bare pipe, for a tap whose other files were removed or replaced while it started. */
export function relayUnrecorded(started: StartedProcess | SpawnFailure) {
  const { stdin, stdout, stderr } = process;
  // A client may close any of these, and the server's exit still decides ours.
  for (const stream of [stdin, stdout, stderr]) stream.on('error', () => {});
  if (started instanceof SpawnFailure) {
    stderr.write(started.forClient);
    return { forward: () => {}, exit: Promise.resolve(started.exit) };
  }
  const { child, pty } = started;
  stderr.write('mcpdeck: Some of its files are missing, so this session is not recorded.\n');
  if (child.stdin) stdin.pipe(child.stdin.on('error', () => {}));
  child.stdout?.pipe(stdout, { end: false });
  child.stderr?.pipe(stderr);
  pty?.read((chunk) => stderr.write(chunk));
  return {
    forward: (signal: NodeJS.Signals) => void child.kill(signal),
    exit: new Promise<Exit>((resolve) =>
      child.on('close', (code, signal) => {
        pty?.close();
        stdout.write('', () => resolve({ code, signal }));
      }),
    ),
  };
}
