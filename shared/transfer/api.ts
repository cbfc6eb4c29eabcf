import * as z from 'zod/mini';
import { index as count, safeId as id } from '../common/argument-shapes';
import { plural } from '../common/format';
import type { MaskingReview } from '../masking/review';

/** Room for the largest session that we record, with what it keeps past its limit. */
export const MAX_IMPORT_BYTES = 600 * 2 ** 20;
export const UPLOAD_CHUNK_BYTES = 2 ** 19;

export const EXPORT_FORMATS = ['session', 'json', 'jsonrpc'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface ExportPiece {
  text: string;
  progress: number;
  /** Only the last piece has it. */
  review?: MaskingReview;
}

export interface ImportResult {
  id: string;
  name: string;
  format: string;
  /** Its journal. */
  file: string;
  messages: number;
  /** Lines that were kept as text. */
  unreadable: number;
  runs: number;
  /** What the source lacks or had damaged, in sentences. */
  notes: string[];
  /** The same content had been imported before, and this is that session. */
  existed: boolean;
}

export function describeImport({ name, messages, runs, unreadable, existed }: ImportResult): string {
  const held = `${plural(messages, 'message')}${runs > 1 ? ` in ${runs} runs` : ''}`;
  const lost = `${plural(unreadable, 'unreadable line')}${unreadable > 0 ? ' kept as text' : ''}`;
  return `${existed ? 'Already imported as' : 'Imported'} ${name}: ${held}, ${lost}.`;
}

const file = z.object({ name: z.string().check(z.maxLength(1024)), bytes: count, modifiedAt: z.number() });

export type Upload = z.output<typeof file>;

/** Each `begin` gives a job, which does its work a step at a time as the page asks. */
export const TRANSFER_ARGUMENTS = {
  beginImport: z.tuple([z.array(file)]),
  /** The next bytes of one of the job's files, in base64. */
  uploadChunk: z.tuple([id, count, z.string().check(z.maxLength(2 * UPLOAD_CHUNK_BYTES))]),
  advanceImport: z.tuple([id]),
  beginExport: z.tuple([id, z.enum(EXPORT_FORMATS)]),
  advanceExport: z.tuple([id]),
  cancelTransfer: z.tuple([id]),
};

export interface TransferResults {
  beginImport: string;
  advanceImport: { progress: number; result?: ImportResult };
  beginExport: string;
  advanceExport: ExportPiece;
}
