import { lineNumberAt } from '../../common/jsonc';
import { endOfLine, leadOf, type TextSpan } from '../../configs/formats/format';
import { withBlanksMasked, withSecretsBlanked } from '../../masking/config-text';
import { Masker } from '../../masking/masker';
import type { Finding } from '../finding';

export type QuotedEvidence = Pick<Finding, 'evidence' | 'location'>;

/** How far around a place secrets are looked for. A flag may be on the line before its value. */
const REACH = 4096;
const MAX_SHOWN = 240;
const KEY = /["'”]\s*:|\w\s*=\s*["'[{]|\w:\s/g;

/**
 * The config line at `span`, masked. Of a line that holds several fields, only this one is shown. There is no
 * `masker` where the file could not be read as entries.
 */
export function quoteLine(file: string, text: string, span: TextSpan, masker?: Masker): QuotedEvidence {
  const from = Math.max(0, span.start - REACH);
  const near = withSecretsBlanked(text.slice(from, span.start + REACH), masker ?? new Masker(), !masker);
  const start = span.start - from;
  const lineEnd = Math.max(start, endOfLine(near, start));
  const end = Math.min(span.end - from, lineEnd);
  let lead = start === 0 ? '' : leadOf(near, start);
  let own = near.slice(start, end);
  let rest = near.slice(end, lineEnd);

  const whole = lead + own + rest;
  if (whole.length > MAX_SHOWN || (whole.match(KEY)?.length ?? 0) > 1) {
    const fieldStart =
      Math.max(lead.lastIndexOf(','), lead.lastIndexOf('{'), lead.length - MAX_SHOWN / 2) + 1;
    const fieldEnd = rest.search(/[,{}]/);
    if (fieldStart > 0) lead = `…${lead.slice(fieldStart)}`;
    if (fieldEnd !== -1) rest = `${rest.slice(0, fieldEnd + 1)}${fieldEnd + 1 < rest.length ? '…' : ''}`;
    // The fields of an object would be neighbours too.
    const opening = /^[^{]*[:=]\s*\{(?=.)/.exec(own)?.[0];
    if (opening) {
      own = opening;
      rest = '…';
    }
  }
  const shown = withBlanksMasked((lead + own + rest).trim());
  const line = lineNumberAt(text, span.start);
  return {
    location: { file, line },
    evidence: [
      {
        title: `${file}:${line}`,
        lines: [shown.length > MAX_SHOWN ? `${shown.slice(0, MAX_SHOWN)}…` : shown],
      },
    ],
  };
}
