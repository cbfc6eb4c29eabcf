import type { InstanceView } from '../../../shared/api';
import { clientById, DECK_CLIENT, UNKNOWN_CLIENT } from '../../../shared/clients/identity';
import { processFindings } from '../../../shared/doctor/session';
import { healthOf, TROUBLE_FIRST, type Health } from '../../../shared/health/health';
import type { InstanceStatus } from '../../../shared/lifecycle';
import type { ObservedInstance, ProcessFacts } from '../../../shared/processes/facts';
import { ownKey } from '../../../shared/servers/name';
import type { SessionSummary } from '../../../shared/session/report';

const DECK = clientById(DECK_CLIENT);
const NOT_LIVE = { live: false, canRestart: false, otherProblems: [] };

const unknown = (rule: string, reason: string, advice?: string): Health => ({
  level: 'unknown',
  rule,
  reason,
  advice,
});

/** The first is the instance's health; any others are further problems. */
function findings(
  { recordingProblem }: InstanceStatus,
  session: SessionSummary | undefined,
): [Health, ...Health[]] {
  if (recordingProblem) {
    const advice = `${recordingProblem}. The server is not affected, but its health cannot be judged.`;
    return [{ level: 'warning', rule: 'not-recording', reason: 'Not being recorded', advice }];
  }
  if (!session) return [unknown('no-recording', 'Nothing recorded yet')];
  return session.indexed < 1
    ? [unknown('reading', 'Reading the recording')]
    : [session.health, ...session.problems.slice(1)];
}

function judged(
  own: [Health, ...Health[]],
  facts: ProcessFacts | undefined,
): Pick<InstanceView, 'health' | 'otherProblems'> {
  const all = [...own, ...(facts ? processFindings(facts, Date.now()).map(healthOf) : [])].sort(
    (a, b) => TROUBLE_FIRST[a.level] - TROUBLE_FIRST[b.level],
  );
  return {
    health: all[0] ?? own[0],
    otherProblems: all.slice(1).filter(({ level }) => level === 'failing' || level === 'warning'),
  };
}

export function liveView(
  status: InstanceStatus,
  session: SessionSummary | undefined,
  facts?: ProcessFacts,
  own = false,
): InstanceView {
  const { name, control, state, canRestart, reload } = status;
  const onWire = session?.client.id === UNKNOWN_CLIENT ? undefined : session?.client;
  return {
    key: own ? ownKey(name) : status.session,
    id: status.session,
    name,
    own,
    control,
    client: control === 'launched' ? DECK : (onWire ?? clientById(facts?.client ?? UNKNOWN_CLIENT)),
    state,
    // In reload mode the watcher knows better: it goes by content, not by dates.
    ...judged(findings(status, session), facts && reload ? { ...facts, stale: undefined } : facts),
    reload,
    live: true,
    canRestart,
    pid: facts?.usage.pid ?? status.pid,
    process: facts,
    session,
  };
}

export function observedView(observed: ObservedInstance): InstanceView {
  const { id, name, client, usage, entry } = observed;
  const health = entry?.attached
    ? unknown(
        'attach-pending',
        'Running. Recorded from its next start',
        'Its entry is attached, but its client started it before that.',
      )
    : unknown(
        'observed',
        'Running',
        'It is seen only in the process table, which says nothing of whether it answers.',
      );
  const view = {
    key: id,
    id,
    name,
    own: false,
    client: clientById(client),
    pid: usage.pid,
    process: observed,
    observed,
  };
  return {
    ...view,
    ...judged([health], observed),
    control: 'observed',
    state: 'running',
    live: true,
    canRestart: false,
  };
}

/** One of the user's servers that is not running, with its last session if that was recent. */
export function stoppedView(name: string, recent: SessionSummary[]): InstanceView {
  const session = recent.find((last) => last.name === name && last.control === 'launched');
  const health = unknown('stopped', 'Stopped');
  return {
    ...NOT_LIVE,
    key: ownKey(name),
    id: session?.id,
    name,
    own: true,
    client: DECK,
    health,
    session,
    control: 'launched',
    state: 'stopped',
  };
}

/** A tap ends with its server, so a failure would vanish just when the user comes to look for it. */
export function failureViews(
  recent: SessionSummary[],
  live: InstanceView[],
  dismissed: string[],
): InstanceView[] {
  const sessions = [...recent, ...live.flatMap((view) => view.session ?? [])].filter(
    ({ control }) => control === 'attached',
  );
  const wasTriedAgain = (failed: SessionSummary) =>
    sessions.some(
      (other) =>
        other.name === failed.name &&
        other.startedAt > failed.startedAt &&
        [other.client.id, UNKNOWN_CLIENT].includes(failed.client.id),
    );
  return recent
    .filter((last) => last.control === 'attached' && last.health.level === 'failing')
    .filter((last) => last.indexed === 1 && !dismissed.includes(last.id) && !wasTriedAgain(last))
    .map((session) => {
      const { id, name, control, client, health, lastExit } = session;
      const state =
        lastExit && health.rule !== 'crashed' && health.rule !== 'exited-before-handshake'
          ? 'stopped'
          : 'crashed';
      return {
        ...NOT_LIVE,
        key: id,
        id,
        name,
        own: false,
        control,
        client,
        state,
        health,
        otherProblems: session.problems.slice(1),
        session,
      };
    });
}
