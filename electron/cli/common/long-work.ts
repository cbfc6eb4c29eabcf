import { constants } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { plural } from '../../../shared/common/format';
import type { Context } from '../../core/services/context';
import { findJournal, noSuchSession, type ConvertFile } from '../../core/services/journals';
import type { Steps } from '../../core/transfer/import';
import { onlyOperand, type Invocation } from './command';
import { printError, statusLine } from './output';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Writes part of a long output as it is. False once nobody reads any more; a slow reader holds us back. */
export const printPiece = (text: string) =>
  new Promise<boolean>((resolve) => process.stdout.write(text, (failed) => resolve(!failed)));

/** Runs to the end, with progress in a terminal. A signal undoes the work. */
export async function finished<Result>(
  steps: Steps<Result> | AsyncGenerator<number, Result>,
): Promise<Result> {
  const status = statusLine();
  let isAbandoned = false;
  const abandon = (signal: NodeJS.Signals) => {
    const exit = () => process.exit(128 + constants.signals[signal]);
    isAbandoned = true;
    Promise.resolve(steps.return(undefined as Result)).then(exit, exit);
  };
  for (const signal of SIGNALS) process.on(signal, abandon);
  try {
    for (let step = await steps.next(); ; step = await steps.next()) {
      // The process is about to end, and work that was undone has no result.
      if (isAbandoned) await new Promise(() => {});
      if (step.done) return step.value;
      status.show(`${Math.floor(step.value * 100)}%`);
      await nextTurn();
    }
  } finally {
    status.clear();
    for (const signal of SIGNALS) process.off(signal, abandon);
  }
}

/** Says on stderr what was lost on the way. */
export function fileConverter(context: Context): ConvertFile {
  return async (file) => {
    const { temporaryJournal } = await import('../../core/services/transfer');
    const { journal, steps } = await temporaryJournal(context, file);
    const { notes, unreadable } = await finished(steps);
    const lost = unreadable > 0 ? [`${plural(unreadable, 'unreadable line')} kept as text.`] : [];
    for (const note of [...lost, ...notes]) printError(`${file}: ${note}`);
    return journal;
  };
}

/** The journal that a command's one operand names. */
export async function journalOperand(invocation: Invocation, context: Context): Promise<string> {
  const word = onlyOperand(invocation, 'a session: an id, latest, a file or a server name');
  const journal = await findJournal(context, word, fileConverter(context));
  if (!journal) throw noSuchSession(word);
  return journal;
}
