import type { TrafficPart } from '../../../shared/traffic/api';
import { escapeControls } from '../../../shared/common/terminal-text';
import { api } from '../../state/deck.svelte';
import type { RowRef } from './feed.svelte';

/** All of a part's text, or at least `length` characters of it. */
export async function readPart(
  { session, index }: RowRef,
  which: number,
  part: Pick<TrafficPart, 'text' | 'length'>,
  length = part.length,
): Promise<string> {
  let { text } = part;
  while (text.length < Math.min(length, part.length)) {
    const more = await api.trafficText(session, index, which, text.length);
    if (more === '') break;
    text += more;
  }
  return text;
}

/** A row's own line and its answer, one to a line. */
export async function readRow(row: RowRef): Promise<string> {
  const { parts } = await api.trafficDetail(row.session, row.index);
  return (await Promise.all(parts.map((part, which) => readPart(row, which, part)))).join('\n');
}

const NAMED_ESCAPES: Partial<Record<string, string>> = { '\t': '\\t', '\r': '\\r', '\n': '\\n' };

/** Spells out all that cannot be seen, such as a byte order mark, which may be what is wrong with a frame. */
export function withEscapes(text: string): string {
  return escapeControls(
    text.replace(
      /[\t\r\n\p{Cf}\u00a0\u2028\u2029]/gu,
      (char) => NAMED_ESCAPES[char] ?? `\\u${char.codePointAt(0)?.toString(16).padStart(4, '0')}`,
    ),
  );
}

const BYTES_A_LINE = 8;

export function hexDump(text: string): string {
  const bytes = new TextEncoder().encode(text);
  const hex = (value: number, width: number) => value.toString(16).padStart(width, '0');
  return Array.from({ length: Math.ceil(bytes.length / BYTES_A_LINE) }, (_, line) => {
    const some = [...bytes.subarray(line * BYTES_A_LINE, (line + 1) * BYTES_A_LINE)];
    const numbers = some.map((byte) => hex(byte, 2)).join(' ');
    const letters = some.map((byte) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.'));
    return `${hex(line * BYTES_A_LINE, 4)}  ${numbers.padEnd(BYTES_A_LINE * 3)} ${letters.join('')}`;
  }).join('\n');
}
