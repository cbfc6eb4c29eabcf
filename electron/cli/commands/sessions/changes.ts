import { DeckError, type ErrorData } from '../../../../shared/common/errors';
import { plural } from '../../../../shared/common/format';
import { formatLimit } from '../../../../shared/session/recording-settings';
import { removalProblem, type Removal } from '../../../../shared/session/removal';
import type { Context } from '../../../core/services/context';
import { findSession, noSuchSession } from '../../../core/services/journals';
import { onlyOperand, type Invocation, type JsonOption } from '../../common/command';
import { confirm } from '../../common/confirm';
import { print, printError, printJson } from '../../common/output';

export interface SessionOptions extends JsonOption {
  name?: string;
  pin?: boolean;
  unpin?: boolean;
  delete?: boolean;
  force?: boolean;
  yes?: boolean;
  prune?: boolean;
  payloads?: 'on' | 'off';
  sessionLimit?: number;
  totalLimit?: number;
}

/** With a `problem`, only part of it was done. */
type ChangeReport = [json: object, text: string, problem?: ErrorData];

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

async function idsOf(context: Context, operands: string[]): Promise<string[]> {
  if (operands.length === 0) throw new DeckError('usage', "Give a session's id, or latest");
  const ids = new Set<string>();
  for (const operand of operands) {
    const id = await findSession(context, operand, false);
    if (id === undefined) throw noSuchSession(operand);
    ids.add(id);
  }
  return [...ids];
}

const settings = () => import('../../../core/services/server-settings');

async function setPayloads(
  context: Context,
  { operands, options }: Invocation<SessionOptions>,
): Promise<ChangeReport> {
  if (operands.length === 0) throw new DeckError('usage', 'Give the name of a server');
  const payloads = options.payloads === 'on';
  for (const name of operands) {
    await (await settings()).setRecordsPayloads(context, name, payloads);
    if (!(await context.sessions.hasSessionNamed(name)))
      printError(`warning: No session so far is of a server named ${name}`);
  }
  return [
    { servers: operands, payloads },
    `Payloads of ${operands.join(', ')} are ${payloads ? '' : 'not '}recorded from the next message on, in live instances too.`,
  ];
}

async function applyLimits(
  context: Context,
  { operands, options }: Invocation<SessionOptions>,
): Promise<ChangeReport> {
  if (operands.length > 0) throw new DeckError('usage', 'The limits hold for all sessions, so name none');
  const { sessionLimit: sessionMiB, totalLimit: totalMiB } = options;
  if (sessionMiB ?? totalMiB)
    await (
      await settings()
    ).setLimits(context, { ...(sessionMiB && { sessionMiB }), ...(totalMiB && { totalMiB }) });
  const { limits, removal } = await context.sessions.prune();
  const { deleted: pruned, kept } = removal;
  return [
    { ...limits, pruned, kept },
    `The limits are ${formatLimit(limits.sessionBytes)} a session and ${formatLimit(limits.totalBytes)} in all. Pruned ${plural(pruned.length, 'session')}.`,
    problemOf(removal),
  ];
}

async function remove(
  context: Context,
  { operands, options }: Invocation<SessionOptions>,
): Promise<ChangeReport> {
  const ids = await idsOf(context, operands);
  const pinned = (await context.sessions.labelsOf(ids)).filter(({ pinned }) => pinned).length;
  const what = plural(ids.length, 'session');
  if (!options.yes)
    await confirm(`Delete ${what}${pinned ? ` (${pinned} pinned)` : ''}?`, 'Nothing was deleted');
  const removal = await context.sessions.deleteSessions(ids, { force: options.force });
  const { deleted, historyLost } = removal;
  const history =
    historyLost.length > 0
      ? `The inventories of ${plural(historyLost.length, 'session')} could not be saved. Other history stays.`
      : 'Inventory history stays.';
  const text =
    deleted.length > 0 ? `Deleted ${plural(deleted.length, 'session')}. ${history}` : 'Nothing was deleted.';
  return [removal, text, problemOf(removal)];
}

async function label(context: Context, invocation: Invocation<SessionOptions>): Promise<ChangeReport> {
  const { name, pin, unpin } = invocation.options;
  if (name === undefined && !pin && !unpin)
    throw new DeckError('usage', 'Say what to do: --name, --pin, --unpin, --delete or --payloads');
  if (name !== undefined) onlyOperand(invocation, 'the session to name');
  const ids = await idsOf(context, invocation.operands);
  if (name !== undefined) await context.sessions.nameSession(ids[0] ?? '', name);
  if (pin ?? unpin) await context.sessions.pinSessions(ids, pin === true);
  const sessions = await context.sessions.labelsOf(ids);
  const lines = sessions.map(
    ({ id, label, pinned }) => `${id}${label ? ` "${label}"` : ''} is ${pinned ? '' : 'not '}pinned.`,
  );
  return [sessions, lines.join('\n')];
}

/** `sessions` with an option that changes something. */
export async function changeSessions(
  invocation: Invocation<SessionOptions>,
  context: Context,
): Promise<number> {
  const { payloads, prune, sessionLimit, totalLimit, json, force, delete: deletes } = invocation.options;
  const isAboutLimits = prune ?? sessionLimit ?? totalLimit;
  const change = payloads ? setPayloads : isAboutLimits ? applyLimits : deletes ? remove : label;
  if (force && !deletes) throw new DeckError('usage', '--force goes with --delete');
  const [value, text, error] = await change(context, invocation);
  if (json) printJson(error ? { ...value, error } : value);
  else print(text);
  if (error && !json) printError(error.message);
  return error ? 2 : 0;
}
