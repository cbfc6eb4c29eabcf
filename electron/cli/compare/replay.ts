import { DeckError } from '../../../shared/common/errors';
import { readCalls, requestsToReplay, type RecordedCalls } from '../../core/compare/read-calls';
import { replayCalls } from '../../core/compare/replay';
import { SessionDiff } from '../../core/compare/session-diff';
import { compareSides, splitRun, type Side } from '../../core/compare/sides';
import { dataPaths } from '../../core/os/paths';
import type { Invocation, Options } from '../command';
import { statusLine } from '../output';
import { journalsOf, noSuchSession } from '../sessions';
import { isTypedOut, resolveTarget } from '../target';
import { printReport } from './print';
import { journalSide, listSessions, newSide, storedSide } from './sides';

const HOW_TO_SEND =
  '`--allow TOOL` sends a tool that is not read-only, and `--set FIELD=VALUE` fills in a masked argument.';

/** Its calls are read once, so that those which a live session makes during the replay play no part. */
type Original = Side & { recorded: RecordedCalls };

/** Listing or examining a server records a session too, so its name stands for its newest one with calls. */
async function originalOf(word: string, options: Options): Promise<Original> {
  const withCalls = async (side: Side): Promise<Original> => {
    if (!side.recording)
      throw new DeckError('no-calls', `${word} is a snapshot, which holds no calls. Give a session`);
    return { ...side, recorded: await readCalls(side.recording, options.mute) };
  };
  const stored = await storedSide(word, options);
  if (stored) return withCalls(stored);
  let newest: Original | undefined;
  const [name, run] = splitRun(word);
  for (const file of journalsOf(dataPaths(), name)) {
    const original = await withCalls(await journalSide(file, run));
    const { calls, lacksPayloads } = original.recorded;
    if (run !== undefined || calls.length > 0 || lacksPayloads) return original;
    newest ??= original;
  }
  if (!newest) throw noSuchSession(word);
  return newest;
}

export async function runReplay({
  operands: [word, ...rest],
  command,
  options,
}: Invocation): Promise<number> {
  if (word === undefined) throw new DeckError('usage', 'Give a session, and the server to send its calls to');
  const before = await originalOf(word, options);
  const named = { operands: rest, command, options };
  const target = { ...(await resolveTarget(named)), trial: isTypedOut(named) || undefined };
  const requests = requestsToReplay(before.recorded);
  // Without this, a typing mistake or the wrong `latest` would pass for a clean replay.
  if (requests.length === 0)
    throw new DeckError('no-calls', `Session ${word} (${before.label}) has no calls. See mcpdeck sessions`);
  const stranger = options.allow?.find(
    (name) => !requests.some(({ label, method }) => [label, method].includes(name)),
  );
  if (stranger !== undefined)
    throw new DeckError('usage', `--allow ${stranger}: the session has no call of that name`);

  const status = statusLine();
  const { session, skipped } = await replayCalls(target, {
    requests,
    tools: before.inventory.lists.tools.items,
    declared: before.declared,
    choices: { allowed: options.all || (options.allow ?? []), values: options.set ?? {} },
    onProgress: (done, total) => status.show(`Call ${done + 1} of ${total}`),
  }).finally(status.clear);

  const after = await newSide(session);
  const calls = new SessionDiff(
    before.recorded,
    await readCalls(after.recording, options.mute),
    skipped.map(({ index }) => index),
  );
  const report = await compareSides(before, after, listSessions);
  const notes = [
    ...report.notes,
    `${requests.length - skipped.length} of ${requests.length} calls were sent, and recorded as session ${session}.`,
    ...(skipped.length > 0 ? [HOW_TO_SEND] : []),
  ];
  return printReport({ ...report, changes: report.changes.concat(calls.changes()), notes, skipped }, options);
}
