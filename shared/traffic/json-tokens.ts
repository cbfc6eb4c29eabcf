import { endOfJsonString, MAX_JSON_DEPTH } from '../common/json';
import { MASK } from '../masking/names';

export interface JsonToken {
  text: string;
  tone?: 'accent' | 'ok' | 'warning' | 'dim';
}

/**
 * Indents and colours JSON text without parsing it, so that large integers stay exact and text that
 * was cut short still shows.
 */
export function jsonTokens(json: string): JsonToken[] {
  const tokens: JsonToken[] = [];
  const next = /"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
  const colon = /\s*:/y;
  let depth = 0;
  const newline = () => `\n${'  '.repeat(Math.max(0, Math.min(depth, MAX_JSON_DEPTH)))}`;
  const plain = (text: string) => {
    const last = tokens.at(-1);
    if (last && !last.tone) last.text += text;
    else tokens.push({ text });
  };

  for (let match = next.exec(json); match; match = next.exec(json)) {
    const [text] = match;
    if (text === '"') {
      colon.lastIndex = next.lastIndex = endOfJsonString(json, match.index);
      const literal = json.slice(match.index, next.lastIndex);
      tokens.push({
        text: literal,
        tone: colon.test(json) ? 'accent' : literal === `"${MASK}"` ? 'dim' : 'ok',
      });
    } else if (text === '{' || text === '[') {
      depth++;
      plain(text + newline());
    } else if (text === '}' || text === ']') {
      depth--;
      plain(newline() + text);
    } else if (text === ',') plain(`,${newline()}`);
    else if (text === ':') plain(': ');
    else if (/^[{[]/.test(text)) plain(text.replace(/\s/g, ''));
    else tokens.push({ text, tone: 'warning' });
  }
  return tokens;
}
