import { stderrEvidence } from '../../../shared/doctor/session';
import { DeckError } from '../../../shared/errors';
import { assessHealth } from '../../../shared/health/assess';
import { explainHealth, type Health } from '../../../shared/health/health';
import { emptyDigest } from '../../../shared/session/digest';
import { foldRecord } from '../../../shared/session/fold';
import { parseRecord } from '../../../shared/session/journal';
import type { Connection } from '../connection/connection';
import { openConnection } from '../connection/handshake';
import { eachLine } from '../lines';
import type { DataPaths } from '../paths';
import type { CommandSpec } from '../supervisor/spawn-failure';
import { Supervisor } from '../supervisor/supervisor';

export interface OneShot {
  paths: DataPaths;
  name: string;
  spec: CommandSpec;
  timeoutMs: number;
  /** How long the server gets to exit by itself afterwards. */
  eofGraceMs?: number;
  /** Values to mask in the recording, wherever they appear. */
  secrets?: string[];
  signal?: AbortSignal;
  /** Told of whatever was wrong with a server that did answer. */
  onProblem: (problem: Health) => void;
}

/** Starts a fresh copy of a server, uses it and stops it. A failure is explained as the app would. */
export async function withServer<T>(
  options: OneShot,
  use: (connection: Connection, session: string) => Promise<T>,
): Promise<T> {
  const { paths, name, spec, timeoutMs, onProblem } = options;
  const digest = emptyDigest();
  const stopped = new AbortController();
  const stop = () => {
    stopped.abort();
    supervisor.noteStop('stop');
    return supervisor.stopRuns(options.eofGraceMs);
  };
  const supervisor: Supervisor = new Supervisor({
    paths,
    name,
    control: 'launched',
    actions: { stop },
    onRecords: eachLine((line) => foldRecord(digest, parseRecord(line), { offset: 0, length: 0 })),
  });
  const problems = () => {
    supervisor.recorder.flush();
    return assessHealth({ digest, now: Date.now(), live: true }).problems;
  };
  const explained = (fallback: DeckError) => {
    const worst = problems().find(({ level }) => level === 'failing');
    const health = worst ?? {
      level: 'failing',
      rule: fallback.code,
      reason: fallback.message,
      evidence: [stderrEvidence(digest.run)],
    };
    return new DeckError(health.rule, explainHealth(health));
  };

  const { secrets = [], signal } = options;
  const cancel = () => void stop();
  signal?.addEventListener('abort', cancel);
  supervisor.recorder.learnSecrets(
    Object.fromEntries(secrets.map((value, at) => [`SECRET_${at}`, value])),
    [],
  );

  try {
    const opened = await openConnection(supervisor, spec, { timeoutMs, signal: stopped.signal });
    if (opened.outcome !== 'connected')
      throw explained(new DeckError('stopped', 'Stopped before the handshake'));
    supervisor.update({ state: 'running' });
    const result = await use(opened.connection, supervisor.status.session).catch((error: unknown) => {
      throw error instanceof DeckError && ['timeout', 'crashed'].includes(error.code)
        ? explained(error)
        : error;
    });
    problems().forEach(onProblem);
    return result;
  } finally {
    signal?.removeEventListener('abort', cancel);
    if (supervisor.serving) await stop();
    supervisor.close();
  }
}
