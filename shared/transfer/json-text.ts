import { endOfJsonString, tryParseJson } from '../common/json';

const DEPTH_CHANGES: Record<string, number> = { '{': 1, '[': 1, '}': -1, ']': -1 };

/** The elements of a JSON array, each as one line, however the array is laid out. */
export function* elementsOf(lines: Iterable<{ text: string }>): Iterable<string> {
  let depth = 0;
  let element = '';
  for (const line of lines) {
    const text = line.text.trim();
    const tokens = /["{}[\],]/g;
    let from = 0;
    for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
      const [token] = match;
      if (token === '"') tokens.lastIndex = endOfJsonString(text, match.index);
      if ((depth === 0 && token === '[') || (depth === 1 && (token === ',' || token === ']'))) {
        yield element + text.slice(from, match.index);
        element = '';
        from = tokens.lastIndex;
      }
      depth += DEPTH_CHANGES[token] ?? 0;
    }
    element += text.slice(from);
  }
  yield element;
}

/** Of the array that these lines begin, if they do. */
export function firstElement(lines: string[]): unknown {
  if (!lines[0]?.trimStart().startsWith('[')) return undefined;
  for (const element of elementsOf(lines.map((text) => ({ text }))))
    if (element.trim()) return tryParseJson(element);
  return undefined;
}
