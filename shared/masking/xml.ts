import { isCertain, isDescription, secrecyOf, type Secrecy } from './names';
import { spanOfGroup } from './tokens';
import { isPlaceholder, secretIn, type Span } from './values';

const REACH = 16_384;
const TAG = /<(?:[\w.-]{1,40}:)?([A-Za-z][\w.-]{0,80})(\s[^<>]{0,1000})?>/dg;
const LABEL = /\s(?:name|key|id|type)=\\?["']([^"'\\]*)/gi;
const VALUE = /\s(?:value|content)=\\?(["'])(.*?)\\?\1/di;
/** A property list's `<key>…</key><string>`, and Hadoop's `<name>…</name><value>`. */
const LABEL_ELEMENT = /([^<]{1,100})<\/\w+>\s{0,200}<(string|value|data)>/iy;
const TEXT = /(?:^|<([\w:.-]+)[^<>]*>)\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]*[^<\s])(?=\s*(?:<|$)))/dgs;
/** What these hold is a page's text, whatever their `id` is. */
const PAGE_ELEMENTS = /^(?:a|p|div|span|label|h\d|li|td|th|section|form|button|option|dt|dd)$/i;

function secretAt(value: string, start: number, secrecy: Secrecy): Span[] {
  return isPlaceholder(value) ? [] : secretIn(value, start, secrecy);
}

/** Every text between `start` and the end of its element. */
function findInElement(text: string, start: number, tag: string, secrecy: Secrecy): Span[] {
  const near = text.slice(start, start + REACH);
  const length = near.search(new RegExp(`</(?:[\\w.-]+:)?${tag.replaceAll('.', '\\.')}>`));
  // In a stream, the closing tag may be still to come.
  const isOpen = length === -1 && /^\r?\n[ \t]/.test(near);
  return [...near.slice(0, isOpen ? REACH : length + 1).matchAll(TEXT)].flatMap((match) => {
    const group = match[2] === undefined ? 3 : 2;
    if (match[1] !== undefined && !isCertain(secrecy)) return [];
    const spans = secretAt(match[group] ?? '', start + spanOfGroup(match, group).start, secrecy);
    return spans.map((span) => ({ ...span, isIncidental: isDescription(match[1] ?? '') }));
  });
}

/** Secrets in elements that are named for one, by their tag or by a label. */
export function findInXml(text: string): Span[] {
  if (!text.includes('<')) return [];
  const spans: Span[] = [];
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
    for (const span of findInElement(text, end + label.length, valueTag, secrecy)) {
      spans.push(span);
      readUpTo = span.end;
    }
  }
  return spans;
}
