import { formatAge } from '../../format';
import { causeIn } from '../../reload/failure';
import type { Crash, Digest, RunDigest } from '../../session/digest';
import { describeExit } from '../../session/events';
import type { SpawnErrorCode } from '../../session/journal';
import type { Evidence, Verdict } from '../finding';
import { sentence, stderrEvidence, type SessionRule, type Situation } from './situation';

/** Longer than an ordinary start, and well short of the time that clients allow. */
const SLOW_HANDSHAKE_MS = 10_000;
const SILENT_HANDSHAKE_MS = 30_000;
const RECENT_CRASH_MS = 60_000;
const EXIT_AFTER_EOF_MS = 10_000;

const SPAWN_ERRORS: Record<SpawnErrorCode, { when: string; fix: string }> = {
  'command-not-found': {
    when: 'The command is not on the PATH that the server is started with, or its file does not exist.',
    fix: 'Install it, or give its absolute path as the command.',
  },
  'cwd-not-found': {
    when: 'The working directory does not exist.',
    fix: 'Create the folder, or correct the working directory.',
  },
  'not-executable': {
    when: 'The command is a file that may not be run.',
    fix: 'Make the file executable with chmod +x, or name its interpreter as the command.',
  },
  'spawn-failed': {
    when: 'The system refused to start the process for another reason.',
    fix: 'Run the same command in a terminal to see what the system says.',
  },
};

const spawnRules = Object.entries(SPAWN_ERRORS).map(([id, { when, fix }]): SessionRule => ({
  id,
  severities: ['error'],
  when,
  check: ({ digest: { run } }) =>
    run.spawnError?.code === id && {
      severity: 'error',
      title: run.spawnError.reason,
      cause: sentence(run.spawnError.detail ?? when),
      evidence: [{ title: 'Tried to start', lines: [run.spawnError.command, `in ${run.spawnError.cwd}`] }],
      fix,
    },
}));

function crashVerdict(crash: Crash): Verdict {
  const words = causeIn(crash.stderrTail);
  return {
    severity: 'error',
    title: `${describeExit(crash.exit)} ${crash.when}`,
    cause: words ? sentence(`It said: ${words}`) : 'It wrote nothing to stderr.',
    evidence: [stderrEvidence(crash)],
    fix: words
      ? 'Correct what it reports, then restart it.'
      : 'Run its command in a terminal, and check that it serves stdio and keeps reading stdin.',
  };
}

/** Until a new run has shown that it works, the crash is the best evidence there is. */
function standingCrash({ run, lastCrash, crashLoop }: Digest): Crash | undefined {
  if (!lastCrash || run.handshakeError || crashLoop) return undefined;
  return run.connectedAt === undefined || run.connectedAt <= lastCrash.time ? lastCrash : undefined;
}

function handshakeEvidence(run: RunDigest): Evidence[] {
  const ending = run.exit ? [{ title: 'Once asked to end', lines: [describeExit(run.exit)] }] : [];
  return [stderrEvidence(run), ...ending];
}

/** How long the handshake has gone unanswered, once that is too long. */
function handshakeWait({ digest: { run }, now }: Situation): number | undefined {
  if (run.connectedAt !== undefined || run.firstRequestAt === undefined) return undefined;
  if (run.handshakeError?.timedOut === false) return undefined;
  const waited = (run.clientLeftAt ?? run.exit?.time ?? now) - run.firstRequestAt;
  return run.handshakeError || waited >= SLOW_HANDSHAKE_MS ? waited : undefined;
}

export const START_RULES: SessionRule[] = [
  ...spawnRules,
  {
    id: 'exited-before-handshake',
    severities: ['error'],
    when: 'It exited unasked before it answered the handshake, and no later run has connected.',
    check({ digest }) {
      const crash = standingCrash(digest);
      return crash?.when === 'before the handshake' && { ...crashVerdict(crash), explains: ['silent'] };
    },
  },
  {
    id: 'crashed',
    severities: ['error'],
    when: 'It exited unasked after the handshake, and no later run has connected.',
    check({ digest }) {
      const crash = standingCrash(digest);
      return crash && crash.when !== 'before the handshake' && crashVerdict(crash);
    },
  },
  {
    id: 'crash-loop',
    severities: ['error'],
    when: 'It used up its restarts.',
    check({ digest: { run, lastCrash, crashLoop } }) {
      if (!lastCrash || !crashLoop || run.handshakeError) return false;
      const verdict = crashVerdict(lastCrash);
      const last = verdict.title.replace(/^./, (letter) => letter.toLowerCase());
      return { ...verdict, title: `Crash loop: ${last}, ${crashLoop.crashes} crashes` };
    },
  },
  {
    id: 'handshake-refused',
    severities: ['error'],
    when: 'It gave an error or an invalid answer to `initialize`.',
    check: ({ digest: { run } }) =>
      run.handshakeError?.timedOut === false && {
        severity: 'error',
        title: run.handshakeError.reason,
        cause: 'Without a good answer to initialize, a client sends nothing else.',
        evidence: handshakeEvidence(run),
        fix: 'Answer initialize with a protocolVersion, capabilities and serverInfo.',
      },
  },
  {
    id: 'no-newline',
    severities: ['error'],
    when: 'The handshake is unanswered, and output is waiting on stdout for its newline.',
    check(situation) {
      const { run } = situation.digest;
      if (!run.unfinishedStdout || handshakeWait(situation) === undefined) return false;
      return {
        severity: 'error',
        title: 'Output on stdout with no newline',
        cause: 'A client reads nothing until a line ends.',
        evidence: [
          { title: 'Waiting on stdout', lines: [`${run.unfinishedStdout.start}…`] },
          ...handshakeEvidence(run),
        ],
        fix: 'End each message with a newline.',
        explains: ['silent'],
      };
    },
  },
  {
    id: 'silent',
    severities: ['warning', 'error'],
    when: 'The handshake has had no answer for 10 s; an error from 30 s.',
    check(situation) {
      const { run } = situation.digest;
      const waited = handshakeWait(situation);
      if (waited === undefined) return false;
      return {
        severity: run.handshakeError || run.exit || waited >= SILENT_HANDSHAKE_MS ? 'error' : 'warning',
        title: run.handshakeError?.reason ?? `No answer to the handshake in ${formatAge(waited)}`,
        cause: 'It may be installing, buffering its output, or serving HTTP instead of stdio.',
        evidence: handshakeEvidence(run),
        fix: 'Install it beforehand, flush stdout after each message, and check that it is started in stdio mode.',
      };
    },
  },
  {
    id: 'outlives-client',
    severities: ['warning'],
    when: 'It still runs 10 s after its client closed stdin or sent a signal.',
    check({ digest: { run }, now, live }) {
      if (!live || run.exit || run.clientLeftAt === undefined) return false;
      return (
        now - run.clientLeftAt >= EXIT_AFTER_EOF_MS && {
          severity: 'warning',
          title: `Still running ${formatAge(now - run.clientLeftAt)} after its client left`,
          cause: 'A server should exit when stdin ends.',
          evidence: [stderrEvidence(run)],
          fix: 'It is safe to stop.',
        }
      );
    },
  },
  {
    id: 'recovered',
    severities: ['warning'],
    when: 'It crashed in the last minute and is back.',
    check({ digest: { run, lastCrash }, now }) {
      if (!lastCrash || run.connectedAt === undefined || run.connectedAt <= lastCrash.time) return false;
      const verdict = crashVerdict(lastCrash);
      return (
        now - lastCrash.time <= RECENT_CRASH_MS && {
          ...verdict,
          severity: 'warning',
          title: `Restarted after a crash ${formatAge(now - lastCrash.time)} ago`,
          cause: `${verdict.title}, and ${verdict.cause.replace(/^It/, 'it')}`,
          fix: 'Find the cause in its stderr, or it will happen again.',
        }
      );
    },
  },
];
