import { endOfJsonString, tryParseJson } from '../common/json';

/** Calls `visit` with each string, bracket and comma of JSON text, and where it starts and ends. */
function scan(json: string, visit: (token: string, start: number, end: number) => void): void {
  const token = /["{}[\],]/g;
  for (let match = token.exec(json); match; match = token.exec(json)) {
    if (match[0] === '"') token.lastIndex = endOfJsonString(json, match.index);
    visit(match[0], match.index, token.lastIndex);
  }
}

const STEPS: Record<string, number> = { '{': 1, '[': 1, '}': -1, ']': -1 };

/** The elements of a JSON array, each as one line, however the array is laid out. */
export function* elementsOf(lines: Iterable<{ text: string }>): Iterable<string> {
  let [depth, element] = [0, ''];
  for (const line of lines) {
    const text = line.text.trim();
    const whole: string[] = [];
    let from = 0;
    scan(text, (token, start, end) => {
      if ((depth === 0 && token === '[') || (depth === 1 && (token === ',' || token === ']'))) {
        whole.push(element + text.slice(from, start));
        [element, from] = ['', end];
      }
      depth += STEPS[token] ?? 0;
    });
    element += text.slice(from);
    yield* whole;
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
