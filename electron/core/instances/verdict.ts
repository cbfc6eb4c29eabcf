import { rootCauses } from '../../../shared/doctor/finding';
import { sessionFindings, stderrEvidence, type Situation } from '../../../shared/doctor/session';
import { DeckError } from '../../../shared/errors';
import { diagnose, problemsOf } from '../../../shared/health/assess';
import { explainHealth, type Health } from '../../../shared/health/health';

export function problemsIn(situation: Situation): Health[] {
  return problemsOf(diagnose(situation));
}

/** The code is what was seen, which scripts can rely on; the message is our best explanation of it. */
export function explained(situation: Situation, { code, message }: DeckError): DeckError {
  const seen = rootCauses(sessionFindings(situation)).find(({ severity }) => severity === 'error');
  const worst = problemsIn(situation).find(({ level }) => level === 'failing');
  const { run } = situation.digest;
  const evidence = run.http ? [] : [stderrEvidence(run)];
  return new DeckError(seen?.rule ?? code, explainHealth(worst ?? { reason: message, evidence }));
}
