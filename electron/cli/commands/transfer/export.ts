import { closeSync, openSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, DeckError } from '../../../../shared/common/errors';
import { escapeControls } from '../../../../shared/common/terminal-text';
import { describeReview, type MaskingReview } from '../../../../shared/masking/review';
import type { ExportFormat, ExportPiece } from '../../../../shared/transfer/api';
import { FileReplacement } from '../../../core/os/replace-file';
import type { Context } from '../../../core/services/context';
import { exportJournal } from '../../../core/services/transfer';
import type { Invocation, JsonOption } from '../../common/command';
import { finished, journalOperand, printPiece } from '../../common/long-work';
import { print, printError, printJson } from '../../common/output';

export interface ExportOptions extends JsonOption {
  output?: string;
  format?: ExportFormat;
}

/** A file is replaced only by a whole export. A device or a pipe cannot be replaced, and is written to. */
async function* writeWhole(
  output: string,
  pieces: AsyncIterable<ExportPiece>,
  journal: string,
): AsyncGenerator<number, MaskingReview | undefined> {
  const stats = statSync(output, { throwIfNoEntry: false });
  const target = stats?.isFile() ? realpathSync(output) : output;
  if (target === realpathSync(journal))
    throw new DeckError('usage', `${output} is the recording itself. Give another file`);
  let replacement: FileReplacement | undefined;
  let device: number | undefined;
  try {
    // Opened once, since the reader of a named pipe takes the first close for the end.
    const fd =
      stats && !stats.isFile()
        ? (device = openSync(target, 'w'))
        : (replacement = new FileReplacement(target)).fd;
    let review: MaskingReview | undefined;
    for await (const piece of pieces) {
      writeFileSync(fd, piece.text);
      review = piece.review;
      yield piece.progress;
    }
    replacement?.commit();
    return review;
  } catch (error) {
    throw error instanceof DeckError
      ? error
      : new DeckError('write-failed', `Cannot write ${output}: ${String(codeOf(error) ?? error)}`);
  } finally {
    if (device !== undefined) closeSync(device);
    replacement?.dispose();
  }
}

export async function runExport(invocation: Invocation<ExportOptions>, context: Context): Promise<void> {
  const { options } = invocation;
  const output = options.output === '-' ? undefined : options.output;
  const printsJson = options.json === true && output === undefined;
  const format = options.format ?? (printsJson ? 'json' : 'session');
  if (printsJson && format !== 'json')
    throw new DeckError('usage', `--json prints one document, so --format ${format} needs -o FILE`);
  const journal = await journalOperand(invocation, context);
  const pieces = await exportJournal(context, journal, invocation.operands[0] ?? '', format);
  if (output !== undefined) {
    const review = await finished(writeWhole(output, pieces, journal));
    const { masked, randomLooking } = review ?? {};
    if (options.json) return printJson({ file: resolve(output), format, masked, randomLooking });
    return print(`Wrote ${output}${review ? `. ${describeReview(review)}` : ''}`);
  }
  for await (const { text, review } of pieces) {
    if (!(await printPiece(process.stdout.isTTY ? escapeControls(text) : text))) return;
    if (review && !printsJson) printError(describeReview(review));
  }
}
