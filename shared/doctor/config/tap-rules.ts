import { describeTapProblem } from '../../configs/configured';
import type { Rule } from '../finding';
import type { EntryFacts } from './facts';

export const TAP_RULES: Rule<EntryFacts>[] = [
  {
    id: 'broken-tap',
    severities: ['error', 'warning'],
    when: 'An attached entry names a launcher that is gone or damaged; a warning if the server still starts, unrecorded.',
    check: ({ tapProblem, show }) =>
      tapProblem !== undefined && {
        severity: tapProblem.startsServer ? 'warning' : 'error',
        title: tapProblem.startsServer ? 'Attached, but not recorded' : 'The tap cannot start',
        cause: `${describeTapProblem(tapProblem)}.`,
        fix: 'Detach the entry and attach it again.',
        ...show({ field: 'command' }),
      },
  },
];
