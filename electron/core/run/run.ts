import type { ChildProcess } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { codeOf } from '../../../shared/common/errors';
import type { Exit } from '../../../shared/session/journal';
import { settlesWithin } from '../os/timing';
import { readProcessTable } from '../processes/table';
import { ProcessTree } from './process-tree';
import { SpawnFailure, type CommandSpec } from './spawn-failure';
import { startProcess, type ProcessOptions, type StartedProcess } from './start-process';

/** From closing stdin to SIGTERM, as in the SDK clients. */
const EOF_GRACE_MS = 2000;
/** How long a pipe may stay open and quiet after the exit: a daemon can hold its other end for ever. */
const QUIET_AFTER_EXIT_MS = 200;

export interface RunOptions extends ProcessOptions {
  onStderr: (chunk: Buffer) => void;
}

/** What a relay and a supervisor need of a run, be it a process or a connection to a URL. */
export type Channel = Pick<Run, 'stdin' | 'stdout' | 'exited' | 'ended' | 'hasExited' | 'stop'>;

/** One server process, from its start until nothing of it is left. */
export class Run {
  readonly pid: number;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly tree: ProcessTree;
  /** The process itself has exited. */
  readonly exited: Promise<Exit>;
  /** Its descendants are gone too, and all of its output has been delivered. */
  readonly ended: Promise<Exit>;
  readonly hasPty: boolean;
  readonly ptyProblem?: string;
  readonly #child: ChildProcess;
  #stopped?: Promise<Exit>;

  /** Rejects with a `SpawnFailure`. */
  static async start(spec: CommandSpec, options: RunOptions): Promise<Run> {
    const started = await startProcess(spec, options);
    if (started instanceof SpawnFailure) throw started;
    return new Run(started, options.onStderr);
  }

  constructor({ child, pid, guard, pty, ptyProblem }: StartedProcess, onStderr: RunOptions['onStderr']) {
    this.#child = child;
    this.pid = pid;
    this.ptyProblem = ptyProblem;
    pty?.read(onStderr);
    child.stderr?.on('data', onStderr);
    this.hasPty = pty !== undefined;
    // A server may close its stdin or die at any time. Its exit says what happened.
    this.stdin = (child.stdin as Writable).on('error', () => {});
    this.stdout = (child.stdout as Readable).on('error', () => {});
    this.tree = new ProcessTree(pid, guard);
    this.exited = new Promise((resolve) => {
      child.on('exit', (code, signal) => resolve({ code, signal }));
      // On Windows a missing command shows only once cmd.exe has looked for it.
      child.on('error', (error) => codeOf(error) === 'ENOENT' && resolve({ code: 127, signal: null }));
    });
    this.ended = this.exited.then(async (exit) => {
      this.tree.noteRootExit();
      await this.tree.terminate();
      await Promise.all([drained(this.stdout), child.stderr && drained(child.stderr)]);
      pty?.close();
      return exit;
    });
  }

  get hasExited(): boolean {
    return this.#child.exitCode !== null || this.#child.signalCode !== null;
  }

  /** Signals the process alone, as its client would have. False once it has exited. */
  signal(signal: NodeJS.Signals): boolean {
    return this.#child.kill(signal);
  }

  /** Closes stdin, then sends SIGTERM, then SIGKILL, to the whole tree. */
  stop(eofGraceMs = EOF_GRACE_MS, termGraceMs?: number): Promise<Exit> {
    return (this.#stopped ??= this.#stop(eofGraceMs, termGraceMs));
  }

  /** Sends SIGKILL to the whole tree and leaves stdin open, so that no exit handler runs. */
  async kill(): Promise<Exit> {
    await this.tree.kill();
    return this.ended;
  }

  /** Notes its descendants, which cannot be traced once it has exited. */
  survey(): Promise<void> {
    return readProcessTable().then(
      (table) => this.tree.survey(table),
      () => {},
    );
  }

  async #stop(eofGraceMs: number, termGraceMs?: number): Promise<Exit> {
    await this.survey();
    this.stdin.end();
    if (!(await settlesWithin(this.exited, eofGraceMs))) await this.tree.terminate(termGraceMs);
    return this.ended;
  }
}

async function drained(stream: Readable): Promise<void> {
  if (stream.closed) return;
  const closed = new Promise((resolve) => stream.once('close', resolve));
  let isQuiet = true;
  const noteActivity = () => (isQuiet = false);
  stream.on('data', noteActivity).on('resume', noteActivity);
  while (!(await settlesWithin(closed, QUIET_AFTER_EXIT_MS))) {
    // Paused, it is waiting for a slow reader, who must still get every byte.
    if (isQuiet && !stream.isPaused()) stream.destroy();
    isQuiet = true;
  }
}
