import type { Change } from '../../../shared/changes/change';
import { DeckError } from '../../../shared/common/errors';
import { commandOfWords, splitWords } from '../../../shared/servers/command-line';
import { compareSides, historySide, type Side } from '../../core/compare/sides';
import type { Invocation, Options } from '../command';
import { isTypedOut, resolveTarget } from '../target';
import { printReport } from './print';
import { listSessions, newSide, openCatalogue, storedSide } from './sides';

const [COMMAND, PREVIOUS] = ['cmd:', '@prev'];

function targetOf(word: string, options: Options): Invocation {
  if (!word.startsWith(COMMAND)) return { operands: [word], options };
  const { command, args, env } = commandOfWords(splitWords(word.slice(COMMAND.length)));
  return {
    operands: [],
    command: [command, ...args],
    options: { ...options, env: { ...options.env, ...env } },
  };
}

/** What a fresh copy is compared with. */
interface Counterpart {
  declared?: Side['declared'];
  /** It is the server's own history, which the copy then carries on. */
  isHistory: boolean;
}

async function liveSide(invocation: Invocation, { declared, isHistory }: Counterpart): Promise<Side> {
  const { recordInventory } = await import('../../core/compare/replay');
  const target = await resolveTarget(invocation, true);
  const trial = (!isHistory && isTypedOut(invocation)) || undefined;
  const side = await newSide(await recordInventory({ ...target, trial }, declared));
  // It was only listed, so it has no calls to compare.
  return { ...side, recording: undefined };
}

/** Listing takes what is new in the recordings into the history. */
const currentHistory = () => listSessions().then(async () => (await openCatalogue()).history);

async function counterpartOf(stored: Side[], previous?: string): Promise<Counterpart> {
  const [other] =
    previous === undefined ? stored.filter(Boolean) : (await currentHistory()).byLastSeen(previous);
  return { declared: other?.declared, isHistory: previous !== undefined };
}

async function previousSide(name: string): Promise<Side> {
  const history = await currentHistory();
  const entry = history.previous(name);
  if (entry) return historySide(history, name, entry);
  const held = history.of(name).entries.length > 0 ? 'only one inventory' : 'no inventory';
  throw new DeckError('not-found', `${name} has ${held} in its history`);
}

/** `latest` is settled before we record anything, and `@prev` after, so that each means what was meant. */
async function sidesOf({ operands, command, options }: Invocation): Promise<Side[]> {
  const sides: Side[] = [];
  for (const [at, word] of operands.entries()) {
    const stored = word.startsWith(COMMAND) ? undefined : await storedSide(word, options);
    if (stored) sides[at] = stored;
  }
  const previous = operands.map((word, at) =>
    !sides[at] && !word.startsWith(COMMAND) && word.endsWith(PREVIOUS)
      ? word.slice(0, -PREVIOUS.length)
      : undefined,
  );
  const counterpart = await counterpartOf(sides, previous.find(Boolean));
  for (const [at, word] of operands.entries())
    if (previous[at] === undefined) sides[at] ??= await liveSide(targetOf(word, options), counterpart);
  if (command) sides[1] = await liveSide({ operands: [], command, options }, counterpart);
  for (const [at, name] of previous.entries()) if (name !== undefined) sides[at] = await previousSide(name);
  return sides;
}

async function callChanges(before: Side, after: Side, muted?: string[]): Promise<Change[]> {
  if (!before.recording || !after.recording) return [];
  const { readCalls } = await import('../../core/compare/read-calls');
  const { SessionDiff } = await import('../../core/compare/session-diff');
  return new SessionDiff(
    await readCalls(before.recording, muted),
    await readCalls(after.recording, muted),
  ).changes();
}

export async function runDiff(invocation: Invocation): Promise<number> {
  const { operands, command, options } = invocation;
  if (operands.length !== (command ? 1 : 2))
    throw new DeckError('usage', "Give two sides. Write a command as 'cmd:COMMAND LINE', or last after --");
  const [before, after] = (await sidesOf(invocation)) as [Side, Side];
  const report = await compareSides(before, after, listSessions);
  const calls = await callChanges(before, after, options.mute);
  return printReport({ ...report, changes: report.changes.concat(calls) }, options);
}
