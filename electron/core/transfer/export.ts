import { DeckError } from '../../../shared/errors';
import type { Masker } from '../../../shared/masking/masker';
import { parseHeader } from '../../../shared/session/journal';
import type { ExportFormat } from '../../../shared/transfer/api';
import { EXPORT_FORMS } from '../../../shared/transfer/export-forms';
import { SESSION } from '../../../shared/transfer/formats/own';
import { EntryEncoder } from './entry-encoder';
import { BATCH_CHARACTERS } from './import';
import type { SourceFile } from './source-file';

/** A journal in pieces of text, masked again: a secret may have become known since it was recorded. */
export function* exportSession(
  journal: SourceFile,
  format: ExportFormat,
  masker: Masker,
): Generator<string, void> {
  const form = EXPORT_FORMS[format];
  const header = parseHeader(journal.sample[0] ?? '');
  const encoder = new EntryEncoder(masker, header.startedAt);
  let batch = form.start(masker.json(JSON.stringify(header)));
  let [seq, isEmpty] = [0, true];
  for (const entry of SESSION.read(journal)) {
    for (const record of encoder.encode(entry)) batch += form.record(record, ++seq);
    isEmpty &&= batch === '';
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  if (isEmpty)
    throw new DeckError(
      'no-messages',
      `${header.name} has no whole messages to export. Use the session format`,
    );
  yield batch + form.end;
}
