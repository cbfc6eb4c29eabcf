import { isAboutSecret } from './members';
import { isDescription, type Secrecy } from './names';
import { isDeclaration, isExpression, isTypeOrState } from './source-code';
import { spanOfGroup } from './tokens';
import { isPlaceholder, secretIn, type Span } from './values';

/** How far a list, an object or a block under a secret's name is followed. */
const REACH = 16_384;
const DECLARATION_LENGTH = 300;

const IN_BRACKETS =
  /[[{(]|[\]})]|(\\*["'])(.*?)(?<!\\)\1(\s*(?::|=>))?|(?<![\w.])\d{4,}(?![\w.])|([\w-]+)(?=\s*:)/dg;
const YAML_LINE = /^\s*(?:- +)?(?:["']?([\w.-]+)["']?:(?: +|$))?(["']?)(.*?)\2(?: +#.*)?\s*$/d;

export interface Found {
  spans: Span[];
  /** Where reading goes on. */
  end: number;
}

/** The secret's name that a list, an object or a block stands under. */
interface Owner {
  name: string;
  secrecy: Secrecy;
}

function secretInMember({ name, secrecy }: Owner, key: string, value: string, start: number): Span[] {
  if (isPlaceholder(value) || isAboutSecret(value, name, key || undefined)) return [];
  return secretIn(value, start, secrecy).map((span) => ({ ...span, isIncidental: isDescription(key) }));
}

/** The strings and numbers in a list or an object as JSON, Python or Node prints it. */
export function findInBrackets(text: string, start: number, owner: Owner): Found {
  const near = text.slice(start, start + REACH);
  const spans: Span[] = [];
  let depth = 0;
  let key = '';
  for (const match of near.matchAll(IN_BRACKETS)) {
    const { 0: found, 2: quoted, 3: colon, 4: bareKey, index } = match;
    if (/^[[{(]$/.test(found)) {
      // A call, and so source code.
      if (found === '(' && /\w/.test(near.charAt(index - 1))) return { spans: [], end: start };
      depth++;
    } else if (/^[\]})]$/.test(found)) {
      if (--depth > 0) continue;
      const isData = !isDeclaration(near.slice(0, Math.min(index, DECLARATION_LENGTH)));
      return { spans: isData ? spans : [], end: start + index };
    } else if (colon ?? bareKey) {
      key = quoted ?? found;
    } else if (!/\w\[$/.test(near.slice(Math.max(0, index - 2), index))) {
      const from = start + (quoted === undefined ? index : spanOfGroup(match, 2).start);
      spans.push(...secretInMember(owner, key, quoted ?? found, from));
    }
  }
  return { spans: isDeclaration(near.slice(0, DECLARATION_LENGTH)) ? [] : spans, end: start + near.length };
}

/** The values in the YAML block that follows `start`, a line's end. `isText`: it began with `|` or `>`. */
export function findInBlock(
  text: string,
  start: number,
  indent: number,
  owner: Owner,
  isText: boolean,
): Found {
  const spans: Span[] = [];
  let end = start;
  while (end < Math.min(text.length, start + REACH)) {
    const lineEnd = text.indexOf('\n', end + 1);
    const line = text.slice(end + 1, lineEnd === -1 ? undefined : lineEnd);
    const depth = line.search(/\S/);
    const belongs = depth > indent || (depth === indent && line.startsWith('- ', depth));
    if (!belongs || line.length > REACH) break;
    const match = isText ? null : YAML_LINE.exec(line.slice(0, 1024));
    const [, key, quote, value = line.trim()] = match ?? [];
    const from = end + 1 + (match ? spanOfGroup(match, 3).start : depth);
    // Anything else is prose, as under a parameter's name in a docstring.
    const isValue =
      isText || quote || (!/\s/.test(value) && !isTypeOrState(value) && !/^[|>[{&*]/.test(value));
    if (isValue && (isText || !isExpression(value, value, false)))
      spans.push(...secretInMember(owner, key ?? '', value, from));
    end += line.length + 1;
  }
  const isData = isText || !isDeclaration(text.slice(start, Math.min(end, start + DECLARATION_LENGTH)));
  return { spans: isData ? spans : [], end };
}
