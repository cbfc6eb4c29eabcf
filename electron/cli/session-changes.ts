import { DeckError } from '../../shared/errors';
import { plural } from '../../shared/format';
import { formatLimit } from '../../shared/session/recording-settings';
import { dataPaths, type DataPaths } from '../core/paths';
import { SessionCatalogue } from '../core/sessions/catalogue';
import { journalFile, sessionIds } from '../core/sessions/files';
import { isPinned, readLabels, setLabel, setPinned } from '../core/sessions/labels';
import { deleteSessions, pruneRecordings } from '../core/sessions/prune';
import { SessionStore } from '../core/sessions/store';
import { StoredPolicy } from '../core/sessions/stored-policy';
import { onlyOperand, type Invocation } from './command';
import { confirm } from './confirm';
import { print, printError, printJson } from './output';
import { findJournal, noSuchSession } from './sessions';
import { openSettings } from './settings';

type Outcome = [json: unknown, text: string];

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
  const pruned = await pruneRecordings(paths, limits.totalBytes);
  return [
    { ...limits, pruned },
    `The limits are ${formatLimit(limits.sessionBytes)} a session and ${formatLimit(limits.totalBytes)} in all. Pruned ${plural(pruned.length, 'session')}.`,
  ];
}

async function remove(paths: DataPaths, { operands, options }: Invocation): Promise<Outcome> {
  const ids = idsOf(paths, operands);
  const pinned = ids.filter((id) => isPinned(paths, id)).length;
  const what = plural(ids.length, 'session');
  if (!options.yes)
    await confirm(`Delete ${what}${pinned ? ` (${pinned} pinned)` : ''}?`, 'Nothing was deleted');
  await deleteSessions(new SessionCatalogue(paths), ids);
  return [{ deleted: ids }, `Deleted ${what}. Inventory history stays.`];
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
export async function changeSessions(invocation: Invocation): Promise<void> {
  const { payloads, prune, sessionLimit, totalLimit, json, delete: deletes } = invocation.options;
  const isAboutLimits = prune ?? sessionLimit ?? totalLimit;
  const change = payloads ? setPayloads : isAboutLimits ? applyLimits : deletes ? remove : label;
  const [value, text] = await change(dataPaths(), invocation);
  if (json) printJson(value);
  else print(text);
}
