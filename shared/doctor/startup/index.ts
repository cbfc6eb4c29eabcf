import { applyRules, type Finding, type Rule, type RuleEntry } from '../finding';
import { ENDING_RULES, OUT_OF_MEMORY, SILENCE_RULES } from './endings';
import { LOADING_RULES } from './loading';
import type { StartupSubject } from './pattern';
import { SURROUNDINGS_RULES } from './surroundings';

export { START_SYMPTOMS, type StartupSubject } from './pattern';

/** More specific rules come first, because most failures also end in an uncaught exception. */
export const STARTUP_RULES: Rule<StartupSubject>[] = [
  OUT_OF_MEMORY,
  ...SILENCE_RULES,
  ...LOADING_RULES,
  ...SURROUNDINGS_RULES,
  ...ENDING_RULES,
];

/** The best explanation of a run that exited unasked or never answered, if there is one. */
export function startupFindings(subject: StartupSubject): Finding[] {
  for (const rule of STARTUP_RULES) {
    const findings = applyRules([rule], subject);
    if (findings.length > 0) return findings;
  }
  return [];
}

const FROM_SHELL = 'The server starts from your shell but not as its client starts it, and experiments';

/** What comes of narrowing the difference between a start that works and one that fails. */
export const NARROWING_RULES: RuleEntry[] = [
  { id: 'needs-variable', severities: ['error'], when: `${FROM_SHELL} trace that to a variable.` },
  { id: 'needs-path', severities: ['error'], when: `${FROM_SHELL} trace that to a folder on PATH.` },
  {
    id: 'needs-runtime',
    severities: ['error'],
    when: `${FROM_SHELL} trace that to which Node, Python or other runtime is found first.`,
  },
  { id: 'needs-cwd', severities: ['error'], when: `${FROM_SHELL} trace that to the working directory.` },
  {
    id: 'unsteady-start',
    severities: ['warning'],
    when: 'Under the same conditions, the server starts one time and fails another.',
  },
];
