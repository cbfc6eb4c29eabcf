import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { plural } from '../../../shared/common/format';
import type { Masker } from '../../../shared/masking/masker';
import { describeImport } from '../../../shared/transfer/api';
import { dataPaths } from '../../core/os/paths';
import { checkCount, convert, importSession } from '../../core/transfer/import';
import { maskerOfUser } from '../../core/transfer/known-secrets';
import { SourceFile } from '../../core/transfer/source-file';
import type { Invocation, Options } from '../command';
import { openDiscovery } from '../discovery';
import { finished } from '../long-work';
import { print, printError, printJson } from '../output';

export async function userMasker(options: Options): Promise<Masker> {
  const { discovery, settings } = await openDiscovery(options);
  return maskerOfUser(discovery.scan().entries, settings?.servers ?? []);
}

/** A journal made from a file, which lasts as long as this command. */
export async function passingJournal(file: string, options: Options): Promise<string> {
  const request = { sources: [new SourceFile(file)], masker: await userMasker(options) };
  const folder = mkdtempSync(join(tmpdir(), 'mcpdeck-session-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const journal = join(folder, 'file.ndjson');
  const { notes, unreadable } = await finished(convert(request, journal, 'file'));
  const lost = unreadable > 0 ? [`${plural(unreadable, 'unreadable line')} kept as text.`] : [];
  for (const note of [...lost, ...notes]) printError(`${file}: ${note}`);
  return journal;
}

export async function runImport({ operands, options }: Invocation): Promise<void> {
  checkCount(operands.length);
  const sources = operands.map((file) => new SourceFile(file));
  const request = { sources, masker: await userMasker(options), name: options.name };
  const result = await finished(importSession(dataPaths(), request));
  if (options.json) return printJson(result);
  print([describeImport(result), ...result.notes].join('\n'));
  print(`See it with: mcpdeck log ${result.id}`, 'dim');
}
