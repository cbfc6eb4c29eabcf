import { isCertain, isDescription, secrecyOf, type Secrecy } from './names';
import { spanOfGroup } from './tokens';
import { isPlaceholder, secretIn, type Span } from './values';

const REACH = 16_384;
const TAG = /<(?:[\w.-]{1,40}:)?([A-Za-z][\w.-]{0,80})(\s[^<>]{0,1000})?>/dg;
const CLOSING_TAG = /<\/(?:[\w.-]{1,40}:)?([A-Za-z][\w.-]{0,80})>/g;
const LABEL = /\s(?:name|key|id|type)=\\?["']([^"'\\]*)/gi;
const VALUE = /\s(?:value|content)=\\?(["'])(.*?)\\?\1/di;
/** A property list's `<key>…</key><string>`, and Hadoop's `<name>…</name><value>`. */
const LABEL_ELEMENT = /([^<]{1,100})<\/\w+>\s{0,200}<(string|value|data)>/iy;
const TEXT = /(?:^|<([\w:.-]+)[^<>]*>)\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<\s](?:[^<]*[^<\s])?)(?=\s*(?:<|$)))/dgs;
const OWN_TEXT = /\s{0,200}<!\[CDATA\[.{0,1024}?\]\]>|[^<]*/sy;
/** What these hold is a page's text, whatever their `id` is. */
const PAGE_ELEMENTS = /^(?:a|p|div|span|label|h\d|li|td|th|section|form|button|option|dt|dd)$/i;

function secretAt(value: string, start: number, secrecy: Secrecy): Span[] {
  return isPlaceholder(value) ? [] : secretIn(value, start, secrecy);
}

/** Where the elements with this tag close. Each search goes on from the last, so that the text is read once. */
function closingTags(text: string): (tag: string, from: number) => number | undefined {
  let positions: Map<string, number[]> | undefined;
  return (tag, from) => {
    if (!positions) {
      positions = new Map();
      for (const { 1: name = '', index } of [...text.matchAll(CLOSING_TAG)].reverse()) {
        if (!positions.has(name)) positions.set(name, []);
        positions.get(name)?.push(index);
      }
    }
    const later = positions.get(tag) ?? [];
    while ((later.at(-1) ?? from) < from) later.pop();
    return later.at(-1);
  };
}

function endOfText(text: string, start: number): number {
  OWN_TEXT.lastIndex = start;
  return start + (OWN_TEXT.exec(text)?.[0].length ?? 0);
}

/** Every text within an element, whose content begins at `start`. */
function findInElement(content: string, start: number, secrecy: Secrecy): Span[] {
  return [...content.matchAll(TEXT)].flatMap((match) => {
    const group = match[2] === undefined ? 3 : 2;
    const spans = secretAt(match[group] ?? '', start + spanOfGroup(match, group).start, secrecy);
    return spans.map((span) => ({ ...span, isIncidental: isDescription(match[1] ?? '') }));
  });
}

/** Secrets in elements that are named for one, by their tag or by a label. */
export function findInXml(text: string): Span[] {
  if (!text.includes('<')) return [];
  const spans: Span[] = [];
  const closingTagAfter = closingTags(text);
  let readUpTo = 0;
  for (const match of text.matchAll(TAG)) {
    const { 0: whole, 1: tag = '', 2: attributes = '', index } = match;
    const end = index + whole.length;
    if (index < readUpTo) continue;
    LABEL_ELEMENT.lastIndex = end;
    const [label = '', name, valueTag = tag] =
      (/^(?:key|name)$/i.test(tag) && LABEL_ELEMENT.exec(text)) || [];
    const labels =
      name === undefined ? [tag, ...Array.from(attributes.matchAll(LABEL), ([, one = '']) => one)] : [name];
    const secrecy = labels.map((one) => secrecyOf(one)).find(Boolean);
    if (!secrecy || PAGE_ELEMENTS.test(tag)) continue;
    const value = VALUE.exec(attributes);
    if (value)
      spans.push(
        ...secretAt(value[2] ?? '', spanOfGroup(match, 2).start + spanOfGroup(value, 2).start, secrecy),
      );
    if (value || attributes.endsWith('/')) continue;
    const start = end + label.length;
    const closing = closingTagAfter(valueTag, start) ?? Infinity;
    const isClosed = closing < start + REACH;
    // In a stream, the closing tag may be still to come.
    if (!isClosed && !/^\r?\n[ \t]/.test(text.slice(start, start + 3))) continue;
    const elementEnd = isClosed ? closing + 1 : start + REACH;
    // Under a doubtful name only the element's own text counts, and those within it go by their own names.
    const contentEnd = isCertain(secrecy) ? elementEnd : Math.min(elementEnd, endOfText(text, start));
    for (const span of findInElement(text.slice(start, contentEnd), start, secrecy)) spans.push(span);
    readUpTo = contentEnd;
  }
  return spans;
}
