import type { Span } from './values';

// eslint-disable-next-line no-control-regex -- A colour code begins with the escape character.
const COLOUR = /\x1b\[[\d;]{0,40}[mK]/g;

/** Colour codes can sit between a name and its value, so `find` is given the text without them. */
export function findThroughColours(text: string, find: (plain: string) => Span[]): Span[] {
  if (!text.includes('\x1b[')) return find(text);
  const plain = text.replace(COLOUR, '');
  const spans = find(plain);
  if (spans.length === 0) return spans;

  // For each character of the plain text, the length of the codes before it.
  const shifts = new Uint32Array(plain.length + 1);
  let shift = 0;
  let filled = 0;
  for (const { 0: code, index } of text.matchAll(COLOUR)) {
    shifts.fill(shift, filled, index - shift);
    filled = index - shift;
    shift += code.length;
  }
  shifts.fill(shift, filled);
  return spans.map(({ start, end }) => ({
    start: start + (shifts[start] ?? 0),
    end: end + (shifts[end - 1] ?? 0),
  }));
}
