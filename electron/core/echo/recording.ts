import { ControlServer } from '../control/server';
import type { DataPaths } from '../os/paths';
import { Recorder } from '../sessions/recorder';
import { ECHO_NAME } from './server';

export interface RecordingOptions {
  paths: DataPaths;
  /** The recording has failed. The server goes on. */
  onProblem: (reason: string) => void;
}

/** One client's session with the echo server, listed with the live instances until it is closed. */
export class EchoRecording {
  readonly recorder: Recorder;
  readonly #control: ControlServer;

  constructor({ paths, onProblem }: RecordingOptions, stop: () => Promise<void>, pid?: number) {
    const about = { name: ECHO_NAME, control: 'attached' as const };
    this.recorder = new Recorder({ ...about, paths, onProblem });
    const status = { ...about, session: this.recorder.id, state: 'running' as const, canRestart: false, pid };
    this.#control = new ControlServer(paths, status, { stop });
  }

  close(): void {
    this.recorder.close();
    this.#control.close();
  }
}
