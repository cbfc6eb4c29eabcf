import { DECK_CLIENT } from '../../clients/identity';
import { formatCount } from '../../common/format';
import type { CallOutcome } from '../../session/state';
import { clientOf, sentence, type SessionContext, type SessionRule } from './context';
import { faultRule, quote } from './fault-rule';
import { RECENT_MS } from './lifecycle-rules';

const CALLS_JUDGED = 20;
const MIN_FAILURES = 3;
const MIN_FAILURES_ALIKE = 2;
/** For a client whose cap is not known: the largest that any known client has. */
const COMMON_CAP = 100_000;

/** Failures that come from where the server runs, not from what a call asks. */
const SHARED_CAUSES = [
  {
    id: 'calls-cannot-write',
    pattern:
      /\bEROFS\b|read-only file system|(?:EACCES|EPERM|Errno 13|ENOENT)[^\n]{0,60}(?:mkdir '\/?|denied: ')[\w.-]+'/i,
    what: 'a folder cannot be written',
    cause:
      'The server writes where it may not, as happens to a relative path when a client starts it in / or its own folder.',
    fix: 'Write to an absolute path in a per-user folder.',
  },
  {
    id: 'calls-lack-module',
    pattern: /Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|No module named/,
    what: 'a module is missing',
    cause: 'A tool loads a file that is not there, as after a rebuild or upgrade under the running process.',
    fix: 'Restart the server. If that does not help, install the module.',
  },
  {
    id: 'calls-lack-program',
    pattern:
      /spawn(?:Sync)? \S{1,200} ENOENT|: (?:command )?not found$|is not recognized as an internal|executable file not found/m,
    what: 'a program is not found',
    cause: 'A tool runs a program that is not on the PATH which the client gave the server.',
    fix: "Add the program's folder to PATH in the entry's env, or install it.",
  },
  {
    id: 'calls-unauthorised',
    pattern:
      /\bUnauthori[sz]ed\b|(?:status|code|HTTP)\D{0,10}401\b|bad credentials|(?:invalid|expired|missing) (?:api.?key|access.token|credentials)/i,
    what: 'credentials are refused',
    cause: 'The service behind the server does not accept its key or token.',
    fix: "Put a valid one in the entry's env: many clients do not pass on the shell's variables.",
  },
  {
    id: 'calls-cannot-connect',
    pattern:
      /\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ProxyError|CERTIFICATE_VERIFY_FAILED)\b|fetch failed|Connection refused|self.signed certificate|local issuer certificate/,
    what: 'a connection fails',
    cause: 'The server cannot reach the service behind it.',
    fix: "Check that the service is up, and list any proxy or certificate variables in the entry's env.",
  },
  {
    id: 'calls-misread-text',
    pattern: /Unicode(?:De|En)codeError|codec can't (?:de|en)code/,
    what: 'text has the wrong encoding',
    cause: "Python is using the system's code page for text that is UTF-8.",
    fix: "Set PYTHONUTF8=1 in the entry's env.",
  },
];

function recentCalls({ state: { run }, now }: SessionContext): CallOutcome[] {
  return run.outcomes.slice(-CALLS_JUDGED).filter(({ time }) => now - time <= RECENT_MS);
}

const failureEvidence = (failed: CallOutcome[]) =>
  quote(
    'Latest failures',
    failed.slice(-5).map(({ label, failure }) => `${label}: ${failure}`),
  );

const sharedCauseRules = SHARED_CAUSES.map(({ id, pattern, what, cause, fix }): SessionRule => ({
  id,
  severities: ['warning', 'error'],
  when: `A tool keeps failing because ${what}; an error if 3 or more calls did and none succeeded.`,
  check(sessionContext) {
    const calls = recentCalls(sessionContext).filter(({ label }) => !label.endsWith('/list'));
    const failed = calls.filter(({ failure }) => failure !== undefined);
    const hasWorkedSince = (call: CallOutcome) =>
      calls
        .slice(calls.indexOf(call))
        .some(({ label, failure }) => label === call.label && failure === undefined);
    const alike = failed.filter((call) => pattern.test(call.failure ?? '') && !hasWorkedSince(call));
    return (
      alike.length >= MIN_FAILURES_ALIKE && {
        severity: alike.length === calls.length && alike.length >= MIN_FAILURES ? 'error' : 'warning',
        title: `${alike.length} calls failed because ${what}`,
        cause,
        evidence: [
          failureEvidence(alike),
          quote('Working directory', [sessionContext.state.run.launch?.cwd ?? '(unknown)']),
        ],
        fix,
        explains: failed.length - alike.length < MIN_FAILURES ? ['error-rate'] : undefined,
      }
    );
  },
}));

export const RESULT_RULES: SessionRule[] = [
  ...sharedCauseRules,
  {
    id: 'error-rate',
    severities: ['warning', 'error'],
    when: 'Of the last 20 calls within 5 minutes, at least 3 and a quarter failed; an error if all did.',
    check(sessionContext) {
      const calls = recentCalls(sessionContext);
      const failed = calls.filter(({ failure }) => failure !== undefined);
      if (failed.length < MIN_FAILURES || failed.length < calls.length / 4) return false;
      const evidence = failureEvidence(failed);
      return {
        severity: failed.length === calls.length ? 'error' : 'warning',
        title: `${failed.length} of the last ${calls.length} calls failed`,
        cause: sentence(`The latest: ${evidence.lines.at(-1)}`),
        evidence: [evidence],
        fix: 'Open a failed call to see its arguments and its whole answer.',
      };
    },
  },
  faultRule({
    id: 'secret-in-result',
    severities: ['warning'],
    when: 'A result holds what looks like a secret, and the client has sent none.',
    fault: 'secret-in-result',
    seen: 'Masked here, but not on the wire',
    verdict: ({ subject }) => ({
      title: `A secret in the result of ${subject}`,
      cause:
        "The result holds what looks like a secret, which goes to the model and into the client's history.",
      fix: 'Leave it out of the result. If it is real, replace it.',
    }),
  }),
  faultRule({
    id: 'secret-in-log',
    severities: ['warning'],
    when: 'stderr or a log message holds what looks like a secret, and the client has sent none.',
    fault: 'secret-in-log',
    seen: 'Masked here, but not for the client',
    verdict: ({ subject }) => ({
      title: 'A secret in its log',
      cause: `It wrote what looks like a secret to ${subject}, which clients keep in plain files.`,
      fix: 'Stop logging it. If those files have been shared, replace it.',
    }),
  }),
  faultRule({
    id: 'error-as-text',
    severities: ['warning'],
    when: 'A tool result reads as an error but lacks `isError`.',
    fault: 'error-as-text',
    seen: 'Returned as a success',
    verdict: ({ subject }) => ({
      title: `${subject} reports an error as a success`,
      cause: 'The text reads as an error, but without isError the client treats the call as having worked.',
      fix: 'Add "isError": true to such results, or throw and let the SDK do so.',
    }),
  }),
  {
    id: 'result-too-large',
    severities: ['hint', 'warning'],
    when: "A result's text is over the client's cap, or over 100,000 characters if that is not known.",
    check(sessionContext) {
      const { longestResult: result, launch } = sessionContext.state.run;
      const { id, label, resultCap: cap } = clientOf(sessionContext);
      if (!result || result.length <= (cap?.characters ?? COMMON_CAP)) return false;
      const isInDoubt =
        id === DECK_CLIENT ||
        (cap?.varies && result.length <= COMMON_CAP) ||
        launch?.envNames.includes(cap?.raisedBy ?? '');
      return {
        severity: isInDoubt ? 'hint' : 'warning',
        title: `${result.label} returned ${formatCount(result.length)} characters`,
        cause: cap
          ? `Beyond about ${formatCount(cap.characters)} characters, ${label} ${cap.beyond}.`
          : 'Most clients cut a result of that size, or save it to a file instead of showing it to the model.',
        evidence: [quote('It starts', [result.start])],
        fix: `Return fewer fields or a page at a time${cap?.raisedBy ? `, or raise ${cap.raisedBy} for the client` : ''}.`,
        explains: ['json-dump'],
      };
    },
  },
  faultRule({
    id: 'json-dump',
    severities: ['hint'],
    when: 'A result is 20,000 characters or more of raw JSON, with no structured content.',
    fault: 'json-dump',
    seen: 'Returned',
    verdict: ({ subject }) => ({
      title: `${subject} returns a large dump of JSON`,
      cause: "Raw JSON of that size fills the model's context with fields that it does not need.",
      fix: 'Return the fields that matter, and offer a filter or a limit.',
    }),
  }),
  faultRule({
    id: 'cut-result',
    severities: ['hint'],
    when: 'A result stops within its JSON or at a round length, and does not say that it was cut.',
    fault: 'cut-result',
    seen: 'How it ends',
    verdict: ({ subject }) => ({
      title: `The result of ${subject} looks cut`,
      cause: 'With no notice of the cut, the model takes the part for the whole.',
      fix: 'End it with a line that says how much was left out and how to get it.',
    }),
  }),
];
