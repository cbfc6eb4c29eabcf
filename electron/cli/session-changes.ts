import { DeckError, type ErrorData } from '../../shared/common/errors';
import { plural } from '../../shared/common/format';
import { formatLimit } from '../../shared/session/recording-settings';
import { removalProblem, type Removal } from '../../shared/session/removal';
import { dataPaths, type DataPaths } from '../core/os/paths';
import { SessionCatalogue } from '../core/sessions/catalogue';
import { journalFile, sessionIds } from '../core/sessions/files';
import { isPinned, readLabels, setLabel, setPinned } from '../core/sessions/labels';
import { pruneRecordings } from '../core/sessions/prune';
import { deleteSessions } from '../core/sessions/remove';
import { SessionStore } from '../core/sessions/store';
import { StoredPolicy } from '../core/settings/stored-policy';
import { onlyOperand, type Invocation } from './command';
import { confirm } from './confirm';
import { print, printError, printJson } from './output';
import { findJournal, noSuchSession } from './sessions';
import { openSettings } from './settings';

/** With a `problem`, only part of it was done. */
type Outcome = [json: object, text: string, problem?: ErrorData];

function problemOf(removal: Removal): ErrorData | undefined {
  const problem = removalProblem(removal);
  if (!problem) return undefined;
  const lines = removal.kept.map(({ id }) => `  ${id}`);
  if (problem.code === 'history-not-saved')
    lines.push(
      'Free some space and try again, or give up those inventories: mcpdeck sessions ID --delete --force',
    );
  return { ...problem, message: [problem.message, ...lines].join('\n') };
}

function idsOf(paths: DataPaths, operands: string[]): string[] {
  if (operands.length === 0) throw new DeckError('usage', "Give a session's id, or latest");
  const all = sessionIds(paths);
  const ids = operands.map((operand) => {
    const file = all.includes(operand) ? journalFile(paths, operand) : findJournal(paths, operand, false);
    const id = all.find((other) => journalFile(paths, other) === file);
    if (id === undefined) throw noSuchSession(operand);
    return id;
  });
  return [...new Set(ids)];
}

async function setPayloads(paths: DataPaths, { operands, options }: Invocation): Promise<Outcome> {
  if (operands.length === 0) throw new DeckError('usage', 'Give the name of a server');
  const [settings, payloads] = [await openSettings(), options.payloads === 'on'];
  const recorded = new SessionStore(paths).list().map(({ header }) => header?.name);
  for (const name of operands) {
    await settings.setRecordsPayloads(name, payloads);
    if (!recorded.includes(name)) printError(`warning: No session so far is of a server named ${name}`);
  }
  return [
    { servers: operands, payloads },
    `Payloads of ${operands.join(', ')} are ${payloads ? '' : 'not '}recorded from the next message on, in live instances too.`,
  ];
}

async function applyLimits(paths: DataPaths, { operands, options }: Invocation): Promise<Outcome> {
  if (operands.length > 0) throw new DeckError('usage', 'The limits hold for all sessions, so name none');
  const { sessionLimit: sessionMiB, totalLimit: totalMiB } = options;
  if (sessionMiB ?? totalMiB)
    await (
      await openSettings()
    ).setLimits({ ...(sessionMiB && { sessionMiB }), ...(totalMiB && { totalMiB }) });
  const { limits } = await new StoredPolicy(paths).refresh();
  const removal = await pruneRecordings(paths, limits.totalBytes);
  const { deleted: pruned, kept } = removal;
  return [
    { ...limits, pruned, kept },
    `The limits are ${formatLimit(limits.sessionBytes)} a session and ${formatLimit(limits.totalBytes)} in all. Pruned ${plural(pruned.length, 'session')}.`,
    problemOf(removal),
  ];
}

async function remove(paths: DataPaths, { operands, options }: Invocation): Promise<Outcome> {
  const ids = idsOf(paths, operands);
  const pinned = ids.filter((id) => isPinned(paths, id)).length;
  const what = plural(ids.length, 'session');
  if (!options.yes)
    await confirm(`Delete ${what}${pinned ? ` (${pinned} pinned)` : ''}?`, 'Nothing was deleted');
  const removal = await deleteSessions(new SessionCatalogue(paths), ids, { force: options.force });
  const { deleted, historyLost } = removal;
  const history =
    historyLost.length > 0
      ? `The inventories of ${plural(historyLost.length, 'session')} could not be saved. Other history stays.`
      : 'Inventory history stays.';
  const text =
    deleted.length > 0 ? `Deleted ${plural(deleted.length, 'session')}. ${history}` : 'Nothing was deleted.';
  return [removal, text, problemOf(removal)];
}

function label(paths: DataPaths, invocation: Invocation): Outcome {
  const { name, pin, unpin } = invocation.options;
  if (name === undefined && !pin && !unpin)
    throw new DeckError('usage', 'Say what to do: --name, --pin, --unpin, --delete or --payloads');
  if (name !== undefined) onlyOperand(invocation, 'the session to name');
  const ids = idsOf(paths, invocation.operands);
  for (const id of ids) {
    if (name !== undefined) setLabel(paths, id, name);
    if (pin ?? unpin) setPinned(paths, id, pin === true);
  }
  const labels = readLabels(paths);
  const sessions = ids.map((id) => ({ id, label: labels.get(id) ?? null, pinned: isPinned(paths, id) }));
  const lines = sessions.map(
    ({ id, label, pinned }) => `${id}${label ? ` "${label}"` : ''} is ${pinned ? '' : 'not '}pinned.`,
  );
  return [sessions, lines.join('\n')];
}

/** `sessions` with an option that changes something. */
export async function changeSessions(invocation: Invocation): Promise<number> {
  const { payloads, prune, sessionLimit, totalLimit, json, force, delete: deletes } = invocation.options;
  const isAboutLimits = prune ?? sessionLimit ?? totalLimit;
  const change = payloads ? setPayloads : isAboutLimits ? applyLimits : deletes ? remove : label;
  if (force && !deletes) throw new DeckError('usage', '--force goes with --delete');
  const [value, text, error] = await change(dataPaths(), invocation);
  if (json) printJson(error ? { ...value, error } : value);
  else print(text);
  if (error && !json) printError(error.message);
  return error ? 2 : 0;
}
