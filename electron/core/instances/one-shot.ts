import { rootCauses } from '../../../shared/doctor/finding';
import { sessionFindings, stderrEvidence } from '../../../shared/doctor/session';
import { DeckError } from '../../../shared/errors';
import { diagnose, problemsOf } from '../../../shared/health/assess';
import { explainHealth, type Health } from '../../../shared/health/health';
import type { Connection } from '../connection/connection';
import type { ServerSpec } from '../http/spec';
import { FreshCopy, type CopyOptions } from './fresh-copy';

export interface OneShot extends CopyOptions {
  spec: ServerSpec;
  timeoutMs: number;
  /** Values to mask in the recording, wherever they appear. */
  secrets?: string[];
  /** Told of whatever was wrong with a server that did answer. */
  onProblem: (problem: Health) => void;
}

/** The code is what was seen, which scripts can rely on; the message is our best explanation of it. */
function explained({ situation }: FreshCopy, { code, message }: DeckError): DeckError {
  const seen = rootCauses(sessionFindings(situation)).find(({ severity }) => severity === 'error');
  const worst = problemsOf(diagnose(situation)).find(({ level }) => level === 'failing');
  const { run } = situation.digest;
  const evidence = run.http ? [] : [stderrEvidence(run)];
  return new DeckError(seen?.rule ?? code, explainHealth(worst ?? { reason: message, evidence }));
}

/** Starts a fresh copy of a server, uses it and stops it. A failure is explained as the app would. */
export async function withServer<T>(
  options: OneShot,
  use: (connection: Connection, session: string) => Promise<T>,
): Promise<T> {
  const { spec, timeoutMs, onProblem, secrets = [] } = options;
  const copy = new FreshCopy(options);
  const { recorder } = copy.supervisor;
  recorder.learnSecrets(Object.fromEntries(secrets.map((value, at) => [`SECRET_${at}`, value])), []);
  try {
    const opened = await copy.connect(spec, { timeoutMs });
    if (opened.outcome !== 'connected')
      throw explained(copy, new DeckError('stopped', 'Stopped before the handshake'));
    const result = await use(opened.connection, recorder.id).catch((error: unknown) => {
      throw error instanceof DeckError && ['timeout', 'crashed'].includes(error.code)
        ? explained(copy, error)
        : error;
    });
    problemsOf(diagnose(copy.situation)).forEach(onProblem);
    return result;
  } finally {
    await copy.close();
  }
}
