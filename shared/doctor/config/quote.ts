import { endOfLine, leadOf, type Span } from '../../configs/formats/format';
import { literalIn } from '../../configs/variables';
import { lineNumberAt } from '../../jsonc';
import { findSecrets } from '../../masking/find';
import { isSecretVariable, MASK } from '../../masking/names';
import type { Finding } from '../finding';

export type Shown = Pick<Finding, 'evidence' | 'location'>;

/** How far around a place secrets are looked for. A flag may be on the line before its value. */
const REACH = 4096;
const MAX_SHOWN = 240;
const HIDDEN = '\0';
const NAMED_VALUE = /(?<![\w-])([\w-]{1,80})(?=(["']?\s{0,80}[:=,]\s{0,80}["']))/g;
/** In a broken file, anything may stand between a name and its value. */
const NEXT_VALUE = /(?<![\w-])([\w-]{1,80})(?![\w-])(?=(\W{1,160}["']))/g;
const KEY = /["'”]\s*:|\w\s*=\s*["'[{]|\w:\s/g;

/** Blanks secrets letter for letter, so that the text can be cut afterwards. It need not be valid. */
function withoutSecrets(text: string, known?: string[]): string {
  const plain = text.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'");
  const spans = findSecrets(plain);
  for (const { 1: name = '', 2: gap = '', index } of plain.matchAll(known ? NAMED_VALUE : NEXT_VALUE)) {
    const isListed = known && gap.includes(',') && !name.startsWith('-');
    if (!isSecretVariable(name) || isListed) continue;
    const start = index + name.length + gap.length;
    const value =
      (gap.endsWith('"') ? /^(?:[^"\\\r\n]|\\.)*/ : /^[^'\r\n]*/).exec(plain.slice(start))?.[0] ?? '';
    if (!value.startsWith('--')) spans.push([start, start + value.length]);
  }
  for (const secret of known ?? [])
    for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + secret.length))
      spans.push([at, at + secret.length]);
  const letters = text.split('');
  for (const [start, end] of spans) {
    const written = text.slice(start, end);
    const literal = literalIn(written);
    const at = start + written.lastIndexOf(literal);
    letters.fill(HIDDEN, at, at + literal.length);
  }
  return letters.join('');
}

/** The config line at `span`, masked. Of a line that holds several fields, only this one is shown. */
export function quoteLine(file: string, text: string, span: Span, knownSecrets?: string[]): Shown {
  const from = Math.max(0, span.start - REACH);
  const near = withoutSecrets(text.slice(from, span.start + REACH), knownSecrets);
  const start = span.start - from;
  const lineEnd = Math.max(start, endOfLine(near, start));
  const end = Math.min(span.end - from, lineEnd);
  let [lead, own, rest] = [
    start === 0 ? '' : leadOf(near, start),
    near.slice(start, end),
    near.slice(end, lineEnd),
  ];

  const whole = lead + own + rest;
  if (whole.length > MAX_SHOWN || (whole.match(KEY)?.length ?? 0) > 1) {
    const fieldStart =
      Math.max(lead.lastIndexOf(','), lead.lastIndexOf('{'), lead.length - MAX_SHOWN / 2) + 1;
    const fieldEnd = rest.search(/[,{}]/);
    if (fieldStart > 0) lead = `…${lead.slice(fieldStart)}`;
    if (fieldEnd !== -1) rest = `${rest.slice(0, fieldEnd + 1)}${fieldEnd + 1 < rest.length ? '…' : ''}`;
    // The fields of an object would be neighbours too.
    const opening = /^[^{]*[:=]\s*\{(?=.)/.exec(own)?.[0];
    if (opening) [own, rest] = [opening, '…'];
  }
  const shown = (lead + own + rest).trim().replace(/\0+/g, MASK);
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
