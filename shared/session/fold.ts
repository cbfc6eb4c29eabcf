import { truncate } from '../format';
import { asObject } from '../json';
import { isStream, messagesIn } from '../protocol/messages';
import { noOpenRequests } from '../protocol/pairing';
import { plainLine } from '../terminal-text';
import {
  currentInventory,
  emptyDigest,
  newRun,
  pushBounded,
  type Digest,
  type EventOf,
  type RunDigest,
} from './digest';
import { noteFault } from './faults';
import { foldStdout, noteAnswerOnStderr } from './fold-framing';
import { foldHttpEvent } from './fold-http';
import { foldNonMessage } from './fold-protocol';
import { noteSecret } from './fold-results';
import { foldMessage } from './fold-wire';
import type { DeckEvent, Exit, JournalRecord, LineRecord, Place } from './journal';

const STDERR_TAIL_LINES = 30;
const STDERR_LINE_LENGTH = 500;

/** Brings a digest up to date with the next record of its journal. */
export function foldRecord(digest: Digest, record: JournalRecord, place: Place): void {
  digest.lastTime = Math.max(digest.lastTime, record.time);
  if (record.from === 'deck') return foldEvent(digest, record.event, record.time);

  const { run, standby } = digest;
  const { mark } = record;
  if (record.masked) digest.maskedRecords++;
  if (record.partial) digest.lacksPayloads = true;
  if (mark === 'private' || mark === 'withheld') digest.messages += record.text === undefined ? 1 : 0;
  const isOwnText = record.text !== undefined && record.from !== 'client';
  if (standby && standby.run.number === record.run && (mark === 'private' || isOwnText))
    return foldRecord(standby, { ...record, mark: undefined }, place);
  if (mark === 'private' && record.run === run.number && !run.http)
    return foldPrivateListing(digest, record, place);
  // The rest is about what the client saw, and about the run that serves it.
  if (mark === 'private' || mark === 'withheld' || (isOwnText && record.run !== run.number)) return;
  if (record.from === 'stderr') return foldStderr(digest, record);
  const { from, time, text, message: frame, masked, partial } = record;
  if (from === 'server') foldStdout(run, record, place);
  else if (text?.trim() && !record.cutFrom && !record.unfinished) noteFault(run, 'client-text', text);
  if (text !== undefined) return;

  const batch: unknown[] | undefined = Array.isArray(frame) && frame.length > 0 ? frame : undefined;
  messagesIn(frame).forEach((message, member) => {
    const raw = batch ? batch[member] : frame;
    if (message.kind !== 'invalid') {
      digest.messages++;
      foldMessage(digest, message, {
        from,
        time,
        place,
        member,
        raw: asObject(raw),
        masked,
        partial,
        isInBatch: !!batch,
      });
    } else if (from === 'server') {
      foldNonMessage(run, raw);
    }
  });
}

function foldStderr(digest: Digest, { text = '', masked }: LineRecord): void {
  const { run } = digest;
  const line = plainLine(truncate(text, STDERR_LINE_LENGTH));
  if (line) pushBounded(run.stderrTail, line, STDERR_TAIL_LINES);
  run.unfinishedStderr = undefined;
  noteAnswerOnStderr(run, text);
  if (masked) noteSecret(digest, 'secret-in-log', text, 'stderr');
}

/** We are about to start the server again without the probe, and the next run will show if that was to blame. */
function noteProbeOutcome(digest: Digest): void {
  const { open, exit, stderrTail } = digest.run;
  digest.answeredProbe = ![...open.client.values()].some(({ method }) => method === 'server/discover');
  const hasFailed = exit ?? stderrTail.some((line) => line.includes('server/discover'));
  digest.probeFailure = !digest.answeredProbe && hasFailed ? { exit, stderrTail } : undefined;
}

function foldEvent(digest: Digest, event: DeckEvent, time: number): void {
  const { run } = digest;
  switch (event.type) {
    case 'spawn':
    case 'spawn-error': {
      if (event.standby)
        return foldEvent((digest.standby = emptyDigest()), { ...event, standby: undefined }, time);
      digest.standby = digest.failedRestart = digest.lastSwap = digest.httpTrouble = undefined;
      const { command, args, cwd, envNames } = event;
      const outcome = event.type === 'spawn' ? { spawn: event } : { spawnError: event };
      digest.run = { ...newRun(event.run, time), launch: { command, args, cwd, envNames }, ...outcome };
      break;
    }
    case 'swap':
      foldSwap(digest, event, time);
      break;
    case 'restart-failed':
      digest.failedRestart = event;
      break;
    case 'exit':
      if (event.run !== run.number) break;
      digest.lastExit = run.exit = { code: event.code, signal: event.signal, time };
      if (isCrash(run, event)) {
        digest.lastCrash = { time, exit: run.exit, when: momentOf(run), stderrTail: run.stderrTail };
      }
      break;
    case 'stop':
      if (event.run !== run.number) break;
      run.stop = event.why;
      if (event.why !== 'replaced') run.stoppedAt ??= time;
      if (event.why === 'probe') noteProbeOutcome(digest);
      // An exit on our own era probe is no crash: a legacy server has never heard of it.
      if (event.why === 'probe' && run.exit) digest.lastCrash = undefined;
      if (event.why === 'restart') digest.lastCrash = digest.crashLoop = undefined;
      break;
    case 'signal':
    case 'client-closed':
      if (event.type === 'signal' && event.signal.startsWith('SIGUSR')) break;
      if (run.exit) break;
      run.clientLeftAt ??= time;
      if (event.type === 'client-closed') run.inputClosedAt ??= time;
      else if (!run.signals.has(event.signal)) run.signals.set(event.signal, time);
      break;
    case 'unfinished-line':
      if (event.from === 'server') run.unfinishedStdout = event;
      if (event.from === 'stderr') run.unfinishedStderr = plainLine(event.start);
      break;
    case 'handshake-failed':
      run.handshakeError ??= event;
      break;
    case 'crash-loop':
      digest.crashLoop = event;
      break;
    case 'gap':
      digest.gap = event;
      run.open = noOpenRequests();
      run.losses.clear();
      break;
    case 'end':
      digest.ended = true;
      break;
    case 'imported':
      digest.imported = event;
      if (event.client) digest.client = { name: event.client };
      break;
    case 'run':
      digest.run = newRun(event.run, time);
      break;
    case 'note':
    case 'build':
    case 'backoff':
      break;
    case 'unreadable':
      if (digest.imported) run.unreadableAt = time;
      break;
    default:
      foldHttpEvent(digest, event, time);
  }
}

/** Before a swap we list what the client never did, so that the two runs can be compared. */
function foldPrivateListing(digest: Digest, record: LineRecord, place: Place): void {
  const inventory = currentInventory(digest);
  const listing = (digest.run.privateListing ??= emptyDigest());
  foldRecord(listing, { ...record, run: 0, mark: undefined }, place);
  const found = listing.inventories[0]?.lists;
  if (inventory && found) inventory.offered = { ...(inventory.offered ?? inventory.lists), ...found };
}

/** The run changes and the conversation goes on: the client's open calls and its view of the lists stay. */
function foldSwap(digest: Digest, event: EventOf<'swap'>, time: number): void {
  const { standby, run: old } = digest;
  if (!standby) return;
  const [before, found] = [currentInventory(digest) ?? digest.inventories.at(-1), currentInventory(standby)];
  const { open, progress, cancelled, firstRequestAt, wentPastProbe } = old;
  const connectedAt = old.connectedAt && (standby.run.connectedAt ?? time);
  digest.run = {
    ...standby.run,
    open,
    progress,
    cancelled,
    firstRequestAt,
    wentPastProbe,
    connectedAt,
    greeting: old.greeting,
    outcomes: [],
  };
  digest.standby = digest.failedRestart = digest.crashLoop = undefined;
  if (event.cause !== 'crash') digest.lastCrash = undefined;
  // A later restart that changes nothing does not make up for one that the client missed.
  const { lastSwap } = digest;
  const isStillBehind =
    lastSwap &&
    event.changes.length === 0 &&
    Object.values(before?.lists ?? {}).some(({ outdated }) => outdated);
  digest.lastSwap = isStillBehind ? { ...lastSwap, renegotiated: event.renegotiated } : { ...event, time };
  if (!before || connectedAt === undefined) return;

  const server = found?.server ?? before.server;
  if (event.changes.length === 0 && server?.version === before.server?.version) {
    Object.assign(before, { through: event.run, offered: before.offered ?? found?.lists });
    return;
  }
  const lists = Object.fromEntries(
    Object.entries(before.lists).map(([kind, list]) => [
      kind,
      { ...list, outdated: list.outdated || event.changes.some((change) => change.kind === kind) },
    ]),
  );
  digest.inventories.push({
    ...before,
    run: event.run,
    through: event.run,
    time,
    server,
    lists,
    offered: found?.lists,
    commit: standby.run.spawn?.commit,
    handshake: found?.handshake ?? before.handshake,
    superseded: undefined,
  });
}

/** Statuses with which a program, or the shell around it, obeys a request to end. */
function endedAsAsked({ code, signal }: Exit): boolean {
  return signal ? /^SIG(TERM|INT|HUP|KILL|PIPE)$/.test(signal) : [0, 129, 130, 143].includes(code ?? 0);
}

function isCrash(run: RunDigest, exit: Exit): boolean {
  return !run.stop && !(run.clientLeftAt !== undefined && endedAsAsked(exit));
}

function momentOf(run: RunDigest): string {
  if (run.connectedAt === undefined) return 'before the handshake';
  const call = [...run.open.client.values()].findLast(
    ({ method }) => !isStream(method) && method !== 'server/discover',
  );
  return call ? `during ${call.label}` : 'while idle';
}
