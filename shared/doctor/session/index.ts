import { applyRules, type Finding } from '../finding';
import { RELOAD_RULES } from './reload-rules';
import type { SessionRule, Situation } from './situation';
import { START_RULES } from './start-rules';
import { WIRE_RULES } from './wire-rules';

export { PROCESS_RULES, processFindings } from './process-rules';
export { stderrEvidence, type Situation } from './situation';

/** Of two findings that are equally grave, that of the earlier rule is shown first. */
export const SESSION_RULES: SessionRule[] = [...START_RULES, ...RELOAD_RULES, ...WIRE_RULES];

/** What a recording shows to be wrong, symptoms included. */
export function sessionFindings(situation: Situation): Finding[] {
  return applyRules(SESSION_RULES, situation);
}
