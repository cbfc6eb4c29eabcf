import { formatAge } from '../../format';
import { LIST_KINDS, LISTS } from '../../inventory/lists';
import { isStream } from '../../protocol/messages';
import { currentInventory, type FaultKind, type OpenCall, type RunDigest } from '../../session/digest';
import { escapeControls } from '../../terminal-text';
import type { Verdict } from '../finding';
import { sentence, stderrEvidence, type SessionRule } from './situation';

const UNANSWERED_MS = 30_000;
/** The time-out of the SDK clients. */
const HUNG_MS = 60_000;
const RECENT_MS = 5 * 60_000;
const CALLS_JUDGED = 20;
const MIN_FAILURES = 3;

const FAULTS: Record<FaultKind, { id: string; when: string } & Omit<Verdict, 'evidence'>> = {
  'broken-reply': {
    id: 'broken-reply',
    when: 'A message shares its line with other text.',
    severity: 'error',
    title: 'Text on stdout broke a reply',
    cause: 'A message shares its line with other text or is not whole JSON, so the client never gets it.',
    fix: 'Log to stderr.',
    explains: ['silent', 'unanswered'],
  },
  text: {
    id: 'text-on-stdout',
    when: 'A line on stdout is not JSON.',
    severity: 'warning',
    title: 'Text on stdout',
    cause: 'stdout is for messages alone, and some clients disconnect at anything else.',
    fix: 'Log to stderr.',
  },
  'not-json-rpc': {
    id: 'not-json-rpc',
    when: 'A line on stdout is JSON but not a message.',
    severity: 'warning',
    title: 'JSON on stdout that is not JSON-RPC',
    cause: 'A message needs "jsonrpc": "2.0" and a method, result or error.',
    fix: 'Send JSON logs to stderr.',
  },
  'not-utf8': {
    id: 'not-utf8',
    when: 'stdout carried bytes that are not UTF-8.',
    severity: 'warning',
    title: 'Output that is not UTF-8',
    cause: 'Clients garble or refuse it.',
    fix: 'Write stdout as UTF-8.',
  },
  'id-type': {
    id: 'id-type',
    when: 'An id came back with another JSON type.',
    severity: 'warning',
    title: 'Answers change the type of the id',
    cause: 'Strict clients do not take "1" as the answer to 1.',
    fix: 'Send the id back untouched.',
  },
  'stray-answer': {
    id: 'stray-answer',
    when: 'An answer belongs to no request.',
    severity: 'warning',
    title: 'An answer to no request',
    cause: 'The server answered a notification, or answered a request twice.',
    fix: 'Answer each request once, and nothing else.',
  },
};

const faultRules = Object.entries(FAULTS).map(([kind, { id, when, ...verdict }]): SessionRule => ({
  id,
  severities: [verdict.severity],
  when,
  check({ digest: { run } }) {
    const fault = run.faults[kind as FaultKind];
    if (!fault) return false;
    const title = fault.count === 1 ? 'On stdout' : `On stdout, the first of ${fault.count}`;
    return { ...verdict, evidence: [{ title, lines: [escapeControls(fault.sample)] }, stderrEvidence(run)] };
  },
}));

/** The call that has been quiet longest. None while the server itself waits for the client. */
export function quietestCall(run: RunDigest): OpenCall | undefined {
  if (run.connectedAt === undefined || run.open.server.size > 0) return undefined;
  let quietest: OpenCall | undefined;
  for (const call of run.open.client.values()) {
    if (!isStream(call.method) && call.heardAt < (quietest?.heardAt ?? Infinity)) quietest = call;
  }
  return quietest;
}

export const WIRE_RULES: SessionRule[] = [
  ...faultRules,
  {
    id: 'unanswered',
    severities: ['warning', 'error'],
    when: 'A call has had no answer or progress for 30 s; an error from 60 s.',
    check({ digest: { run }, now }) {
      const call = quietestCall(run);
      const quiet = call ? (run.exit?.time ?? now) - call.heardAt : 0;
      if (!call || quiet < UNANSWERED_MS) return false;
      return {
        severity: quiet >= HUNG_MS ? 'error' : 'warning',
        title: `No answer to ${call.label} for ${formatAge(quiet)}`,
        cause: run.unfinishedStdout
          ? 'Output is waiting on stdout with no newline after it.'
          : 'It reports no progress either, and many clients give up after 60 s.',
        evidence: [stderrEvidence(run)],
        fix: 'Answer sooner, or report progress meanwhile.',
        explains: ['client-gave-up'],
      };
    },
  },
  {
    id: 'client-gave-up',
    severities: ['warning'],
    when: 'In the last 5 minutes, the client cancelled a call after 10 s of silence.',
    check: ({ digest: { run }, now }) =>
      run.abandoned &&
      now - run.abandoned.time <= RECENT_MS && {
        severity: 'warning',
        title: `The client gave up on ${run.abandoned.label} after ${formatAge(run.abandoned.took)}`,
        cause: 'The call had no answer and reported no progress.',
        evidence: [stderrEvidence(run)],
        fix: 'Answer sooner, or report progress meanwhile.',
      },
  },
  {
    id: 'error-rate',
    severities: ['warning', 'error'],
    when: 'Of the last 20 calls within 5 minutes, at least 3 and a quarter failed; an error if all did.',
    check({ digest: { run }, now }) {
      const calls = run.outcomes.slice(-CALLS_JUDGED).filter(({ time }) => now - time <= RECENT_MS);
      const failed = calls.filter(({ failure }) => failure !== undefined);
      if (failed.length < MIN_FAILURES || failed.length < calls.length / 4) return false;
      const lines = failed.slice(-5).map(({ label, failure }) => escapeControls(`${label}: ${failure}`));
      return {
        severity: failed.length === calls.length ? 'error' : 'warning',
        title: `${failed.length} of the last ${calls.length} calls failed`,
        cause: sentence(`The latest: ${lines.at(-1)}`),
        evidence: [{ title: 'Latest failures', lines }],
        fix: 'Open a failed call to see its arguments and its whole answer.',
      };
    },
  },
  {
    id: 'bad-list',
    severities: ['warning'],
    when: 'A list that the server offers fails or never ends.',
    check: ({ digest }) =>
      LIST_KINDS.flatMap((kind): Verdict[] => {
        const list = currentInventory(digest)?.lists[kind];
        const problem = list?.error ?? list?.paging.problem;
        return problem
          ? [
              {
                severity: 'warning',
                title: problem,
                cause: `The client cannot get the whole list of ${LISTS[kind].noun}s.`,
                evidence: [stderrEvidence(digest.run)],
                fix: 'Answer with the list, and leave nextCursor out of its last page.',
              },
            ]
          : [];
      }),
  },
];
