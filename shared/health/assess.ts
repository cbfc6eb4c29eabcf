import { DECK_CLIENT } from '../clients/identity';
import { rootCauses, type Finding } from '../doctor/finding';
import { sessionFindings, type Situation } from '../doctor/session';
import { quietestCall } from '../doctor/session/lifecycle-rules';
import { formatAge } from '../format';
import { healthOf, type Health } from './health';

const NOTEWORTHY_CALL_MS = 2000;

export interface Assessment {
  health: Health;
  /** Everything that is wrong, worst first. `health` is the first of them, if any. */
  problems: Health[];
  /** The root causes behind the problems, and the hints. */
  findings: Finding[];
}

/** `further` is what is known from outside the recording, which may explain what is in it. */
export function assessHealth(situation: Situation, further: Finding[] = []): Assessment {
  const findings = rootCauses([...sessionFindings(situation), ...further]);
  const problems = findings.filter(({ severity }) => severity !== 'hint').map(healthOf);
  return { health: problems[0] ?? untroubled(situation), problems, findings };
}

/** The health when no finding counts. */
export function untroubled({ digest, now, live }: Situation): Health {
  const { run } = digest;
  const unknown = (rule: string, reason: string): Health => ({ level: 'unknown', rule, reason });

  if (live && run.stop === 'replaced') return unknown('restarting', 'Restarting');
  if (!live || run.exit) {
    if (!live && !run.exit)
      return unknown(
        'cut-off',
        digest.client && digest.client.name !== DECK_CLIENT
          ? 'Ended when the tap was killed'
          : 'Ended when MCP Deck was killed',
      );
    const isProbe = run.firstRequestAt !== undefined && !run.wentPastProbe && !run.stop;
    if (isProbe) return unknown('probe', 'A version probe by the client');
    return unknown('stopped', run.stop ? 'Stopped' : 'Ended by its client');
  }
  if (digest.gap) return unknown('gap', 'Past the session limit, so calls are not recorded');
  if (run.connectedAt === undefined) {
    return unknown('starting', run.firstRequestAt ? 'Waiting for the handshake' : 'Waiting for the client');
  }
  const call = quietestCall(run);
  const isBusy = call && now - call.sentAt >= NOTEWORTHY_CALL_MS;
  return {
    level: 'ok',
    rule: 'ok',
    reason: isBusy ? `Running ${call.label} for ${formatAge(now - call.sentAt)}` : 'Healthy',
  };
}
