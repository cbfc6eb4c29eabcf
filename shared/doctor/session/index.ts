import { applyRules, type Finding } from '../finding';
import { FRAMING_RULES } from './framing-rules';
import { HANDSHAKE_RULES } from './handshake-rules';
import { LIFECYCLE_RULES } from './lifecycle-rules';
import { PROTOCOL_RULES } from './protocol-rules';
import { RELOAD_RULES } from './reload-rules';
import { RESULT_RULES } from './result-rules';
import type { SessionRule, Situation } from './situation';
import { START_RULES } from './start-rules';

export { OUTPUT_RULES } from './output-rules';
export { PROCESS_RULES, processFindings } from './process-rules';
export { stderrEvidence, type Situation } from './situation';

/** Of two findings that are equally grave, that of the earlier rule is shown first. */
export const SESSION_RULES: SessionRule[] = [
  ...START_RULES,
  ...RELOAD_RULES,
  ...FRAMING_RULES,
  ...HANDSHAKE_RULES,
  ...PROTOCOL_RULES,
  ...LIFECYCLE_RULES,
  ...RESULT_RULES,
];

/** What a recording shows to be wrong, symptoms included. */
export function sessionFindings(situation: Situation): Finding[] {
  return applyRules(SESSION_RULES, situation);
}
