import { isCertain, mentionsSecret, NAME_HINTS, secrecyOf, type Secrecy } from './names';
import { findInBlock, findInBrackets, type Found } from './nested-values';
import {
  isExpression,
  isFunctionWord,
  isHarmlessLiteral,
  isInCode,
  isNameOfSecret,
  isTypeOrState,
} from './source-code';
import { isPlaceholder, isWords, looksRandom, secretIn, withoutScheme, type Span } from './values';

/** How much of a line, before a name and after it, decides what the name stands in. */
const CONTEXT = 200;
const MAX_VALUE_LENGTH = 65_536;

const NAME_HINT = new RegExp(NAME_HINTS, 'gi');
const REST_OF_NAME = /[\w-]{0,101}/y;
const CLOSING = String.raw`(?:\\*["'\x60]\]?|\*\*)?`;
/** Playwright's snapshots put notes between a field's name and its value: `"Password" [ref=e5]: …`. */
const ASSIGNMENT = new RegExp(
  String.raw`${CLOSING}(?:(?: \[[\w=]{1,20}\]){1,4}|([ \t]{0,40}))(=>|:=|[:=](?![=:]))(?:\*\*(?!\*))?([ \t]{0,40})`,
  'y',
);
const LABEL = /\b(?:name|key|label|header|field)\\*["']?\s*[:=]\s*\\*["']?[\w ]*$/i;
const OTHER_FIELD = String.raw`\\*["']?\w{1,20}\\*["']?\s?[:=]\s?\\*["']?[\w -]{0,40}\\*["']?[\s,]{1,80}`;
const PAIRED_VALUE = new RegExp(
  String.raw`${CLOSING}[\s,]{1,80}(?:(?!\W*(?:name|key)\b)${OTHER_FIELD}){0,3}?\\*["']?value\\*["']?\s?([:=])\s?`,
  'iy',
);
const LIST_GAP = /\\*["'],\s{0,80}(?=b?\\*["'])/y;
const PROSE_GAP = /["'`]? {0,40}\| {1,40}|(?: (?:is|was|provided)\b:?)? |\t/y;
const OPENING_QUOTE = /[bru]?(\\*["'`])/y;
const UP_TO_SPACE = /(?:\$\{[^}\n]{1,200}\}|[^\s"`]){0,512}[^\s"`]*/y;
const PROGRAM =
  /^(?:\w+=|[#&|;\\-]|\.{0,2}\/|(?:node|np[mx]|python3?|uvx?|docker|psql|mysql|bun|deno|go|cargo|java|sh|bash)\b)/;

/** A secret's name in a text, with what stands before it on its line. */
interface Name {
  text: string;
  name: string;
  secrecy: Secrecy;
  before: string;
  isSetting: boolean;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

const restOfLine = (text: string, at: number, length = CONTEXT) =>
  /^.*/.exec(text.slice(at, at + length))?.[0] ?? '';
const startsLine = ({ before }: Name) =>
  /^\s*(?:[-<>*] +|(?:export|set|ENV) +)?(?:["']|\*\*)?(?:\w+\.)*$/.test(before);

function secretAt({ secrecy, isSetting }: Name, value: string, start: number): Found {
  const isExample = !isSetting && isPlaceholder(withoutScheme(value)) && !/^\$\{\w+:?-/.test(value);
  return {
    spans: isExample ? [] : secretIn(value, start, secrecy),
    end: start + (isExample ? 0 : value.length),
  };
}

/** The text between the quotes that open at `at`. One that is not closed goes on to the end of its line. */
function quotedAt(text: string, at: number): { value: string; start: number } | undefined {
  const [opening, quote = ''] = matchAt(OPENING_QUOTE, text, at) ?? [];
  if (opening === undefined) return undefined;
  const start = at + opening.length;
  let end = start;
  for (
    const limit = Math.min(text.length, start + MAX_VALUE_LENGTH);
    end < limit && text[end] !== '\n';
    end++
  ) {
    if (text.startsWith(quote, end)) break;
    if (text[end] === '\\')
      end += quote.length === 1 ? 1 : text.startsWith(`\\\\${quote}`, end) ? quote.length + 1 : 0;
  }
  return { value: text.slice(start, end), start };
}

/** A word without the punctuation, or the next parameter, that follows it. */
function wordAt(text: string, at: number, isWhole = false): string {
  const word = matchAt(UP_TO_SPACE, text, at)?.[0] ?? '';
  if (isWhole) return word;
  const [own = ''] = word.split(/[&;,](?=[A-Za-z][\w.-]{0,40}[=:])|\\[nr"]|'(?!\w)|<\//, 1);
  const ending = /(?:[,;:.)\]]|(?<!\$\{[^}]*)\}){1,8}$/.exec(own.slice(-CONTEXT))?.[0] ?? '';
  return own.startsWith('[') && ending.startsWith(']')
    ? own.slice(0, own.indexOf(']') + 1)
    : own.slice(0, own.length - ending.length);
}

function readQuoted(name: Name, at: number): Found | undefined {
  const { text, secrecy, isSetting } = name;
  const quoted = quotedAt(text, at);
  if (!quoted) return undefined;
  const { value, start } = quoted;
  const isVariable = !/[a-z]/.test(name.name) && text.startsWith(`${name.name}=`, at - name.name.length - 1);
  if (isSetting || (isVariable && startsLine(name))) return secretAt(name, value, start);
  // The quote closes a string that the name stands in, as in `"Token: " + token`.
  const isUnclosed = !/["'`\\]/.test(text.charAt(start + value.length));
  const isClosing = /^ |^(?:[+,;)\]}%]|\.\w+\()/.test(value) && (isUnclosed || /\s/.test(value));
  return isClosing || isHarmlessLiteral(value, name.name, secrecy === 'password')
    ? { spans: [], end: start }
    : secretAt(name, value, start);
}

/** `Cookie: a=1; b=2` and `Authorization: Basic …`, whose values have spaces in them. */
function readHeader(name: Name, at: number): Found | undefined {
  const { text } = name;
  const [line = ''] = restOfLine(text, at, 8192).split(/["'`]\s*(?:$|[\s,)\]}])|\\[nr"]/, 1);
  if (/cookie$/i.test(name.name))
    return /^[\w.-]+=[^\s=]/.test(line) ? secretAt(name, line.trimEnd(), at) : undefined;
  const scheme = (
    /authorization$/i.test(name.name) ? /^[A-Za-z][\w-]{1,30} +(?=\S)/ : /^(?:bearer|basic) +(?=\S)/i
  ).exec(line)?.[0];
  if (scheme === undefined) return undefined;
  const start = at + scheme.length;
  const credential = /^\w+="?[^\s=]/.test(line.slice(scheme.length))
    ? restOfLine(text, start, 8192)
    : wordAt(text, start);
  const isKnownScheme = withoutScheme(scheme) === '';
  const isProse =
    isWords(credential) &&
    (!isKnownScheme ||
      isTypeOrState(credential) ||
      /^ [a-z]/.test(restOfLine(text, start + credential.length)));
  return isProse && !name.isSetting
    ? { spans: [], end: at }
    : secretAt({ ...name, secrecy: 'secret' }, credential, start);
}

/** `NAME=value`, as in an environment, a connection string or a line of a log. */
function readTight(name: Name, at: number): Found | undefined {
  const { text, before, secrecy, isSetting } = name;
  const line = restOfLine(text, at, 1024);
  if (/\w=[^;]*; ?(?:\w+ )?$/.test(before) || /^[^;\s]*;\w[\w ]*=/.test(line)) {
    const value = /^\{(?:[^}]|\}\})*\}|^[^;"]*?(?=;|"|'(?!\w)|\\n| \w+=|$)/.exec(line)?.[0] ?? '';
    if (!isExpression(value, line, false))
      return secretAt({ ...name, isSetting: isSetting || /^\{.*\W.*\}$/.test(value) }, value, at);
  }
  const isVariable = startsLine(name) && (!/[a-z]/.test(name.name) || isSetting);
  const word = wordAt(text, at, isVariable && !/[,;]$|\\n/.test(line));
  const after = line.slice(word.length);
  const isArgument =
    !isVariable && /^\s+$|, $/.test(before) && /[_A-Z]/.test(word) && mentionsSecret(word) && isWords(word);
  if (!isSetting && (isArgument || isExpression(word, line, isInCode(before, after)))) return undefined;
  if (
    !isSetting &&
    (isVariable
      ? /^(true|false|none|null|undefined|0|1)$/i.test(word)
      : isTypeOrState(word) || word === name.name)
  )
    return undefined;
  const hasSpaces =
    isVariable && secrecy === 'password' && /^ \S/.test(after) && !PROGRAM.test(after.trimStart());
  return secretAt(name, hasSpaces ? line.replace(/ +#.*|\s+$/, '') : word, at);
}

/** `name: value` and `name = value`. Prose and source code look the same, so a plain word must stand alone. */
function readLoose(name: Name, at: number, operator: string): Found | undefined {
  const { text, before, secrecy } = name;
  const line = restOfLine(text, at);
  const word = wordAt(text, at);
  const after = line.slice(word.length);
  if (name.isSetting) return secretAt(name, word, at);
  const inCode = isInCode(before, after) || operator.length > 1;
  if (!/[\p{L}\d]/u.test(word) || isTypeOrState(word) || isExpression(word, line, inCode)) return undefined;
  const wholeLine = line.replace(/ +#.*|\s+$/, '');
  const isPassphrase =
    secrecy === 'password' &&
    startsLine(name) &&
    !inCode &&
    line.length < CONTEXT &&
    wholeLine
      .split(' ')
      .every(
        (part) =>
          !isFunctionWord(part) && !isTypeOrState(part) && !mentionsSecret(part) && !/[:=()]/.test(part),
      );
  if (isPassphrase && /^[^A-Z].* /.test(wholeLine)) return secretAt(name, wholeLine, at);
  if (!isWords(word))
    return word.length >= (/^\d+$/.test(word) ? 4 : 5) ? secretAt(name, word, at) : undefined;

  const standsAlone = /^\s*(?:$|#|\\n|["'`](?:$|\W))|^[,;]? +[\w-]+ ?[:=]/.test(after);
  const isName = /^\d+$/.test(word) || isNameOfSecret(word, name.name);
  const isAssigned =
    operator === ':' ||
    (startsLine(name) && !/^\s/.test(before) && !(/[_A-Z]/.test(word) && mentionsSecret(word)));
  const isReport =
    /\b(?:unexpected|unknown|invalid|missing|expected|bad)\s+$/i.test(before) && secrecy !== 'password';
  return standsAlone && isAssigned && !isName && !isReport && !inCode && !isFunctionWord(word)
    ? secretAt(name, word, at)
    : undefined;
}

/** `${TOKEN:-…}`, which names a variable and may give it a default. */
function readDefault(name: Name, end: number): Found | undefined {
  if (!name.before.endsWith('${')) return undefined;
  const [, operator = '', value = ''] = /^(:?-)([^}]*)\}/.exec(restOfLine(name.text, end)) ?? [];
  return secretAt(name, value, end + operator.length);
}

function readAssigned(name: Name, end: number): Found | undefined {
  const { text, secrecy, before } = name;
  const match = matchAt(ASSIGNMENT, text, end);
  if (!match) return undefined;
  const [gap, spaceBefore = '', operator = '', spaceAfter] = match;
  const at = end + gap.length;
  const isTernary = operator === ':' && spaceBefore !== '' && before.includes('? ');
  if (
    isTernary ||
    /\bcase +["']?[\w.]*$/.test(before) ||
    (operator === '=>' && gap.trim() === '=>' && !before.endsWith(':'))
  )
    return undefined;
  const line = restOfLine(text, at);
  if (operator === ':' && /^(?:[|>][+-]?)?\s*$/.test(line)) {
    const indent = before.search(/[^\s-]|$/);
    return startsLine(name) && isCertain(secrecy)
      ? findInBlock(
          text,
          at + line.length + Number(text[at + line.length] === '\r'),
          indent,
          secrecy,
          /\S/.test(line),
        )
      : undefined;
  }
  // `password: str = "…"`
  const type =
    operator === ':' ? /^[\w.]+(?:\[[^=]*\]|<[^=]*>)?(?: \| \w+)* = (?=["'])/.exec(line)?.[0] : undefined;
  if (type) return readQuoted(name, at + type.length);
  const isTight = operator === '=' && spaceBefore + spaceAfter === '';
  if (/^\[(?!masked\])|^\{\s*(?:$|\\*["']|[\w-]+ ?:)/.test(line) && !/^\[[^\s"',\]]*[^\s"',\]\d]/.test(line))
    // Source code builds lists of a lexer's tokens, and tables of settings.
    return isCertain(secrecy)
      ? findInBrackets(
          text,
          at,
          spaceBefore && operator === '=' && secrecy !== 'password' ? 'if-random' : secrecy,
        )
      : undefined;
  // `token:write` is a scope, and `arn:…:secret:name` an address.
  const isScope =
    gap === ':' &&
    (before.endsWith(':') ||
      (secrecy !== 'password' && isWords(wordAt(text, at)) && !/^x-/i.test(name.name)));
  return (
    readQuoted(name, at) ??
    readHeader(name, at) ??
    (isTight ? readTight(name, at) : isScope && !name.isSetting ? undefined : readLoose(name, at, operator))
  );
}

/** `name: DB_PASSWORD` with `value: …` after it. */
function readPaired(name: Name, end: number): Found | undefined {
  const match = LABEL.test(name.before) && matchAt(PAIRED_VALUE, name.text, end);
  if (!match) return undefined;
  const at = end + match[0].length;
  return readQuoted(name, at) ?? readHeader(name, at) ?? readLoose({ ...name, before: '' }, at, ':');
}

/** `--token …`, also in a printed list; `("x-api-key", "…")`; and `Invalid token …`, where only an odd value counts. */
function readFollowing(name: Name, end: number): Found | undefined {
  const { text, secrecy, before } = name;
  const isListed = matchAt(LIST_GAP, text, end);
  const gap = isListed ?? matchAt(PROSE_GAP, text, end);
  if (!gap) return undefined;
  const at = end + gap[0].length;
  const quoted = quotedAt(text, at);
  const { value, start } = quoted ?? { value: wordAt(text, at), start: at };
  const isPair = name.name.startsWith('-') || /[[(]\s*b?\\*["']$/.test(before);
  if ((isListed && !isPair) || value.startsWith('-') || !/[\p{L}\d]/u.test(value)) return undefined;
  if (name.name.startsWith('-')) {
    const isProse =
      isFunctionWord(value) ||
      isTypeOrState(value) ||
      /^[A-Z_]+$|^\[/.test(value) ||
      (isListed && /\s/.test(value) && secrecy !== 'password');
    return isProse && !name.isSetting ? undefined : secretAt(name, value, start);
  }
  const isStatement =
    secrecy === 'password' &&
    (/\blogin \S+\s+$/.test(before) ||
      (quoted && /\b(?:USER|ROLE|LOGIN|WITH) /i.test(before) && name.name === 'PASSWORD'));
  const credential = withoutScheme(value);
  const isOdd =
    secrecy === 'password'
      ? /^(?=.*\d)(?=.*\p{L})\S{6,}$/u.test(value) && !isWords(value)
      : looksRandom(credential);
  const isValue =
    isOdd &&
    isCertain(secrecy) &&
    !isExpression(value, restOfLine(text, start), false) &&
    !/:\/\/|\[masked/.test(value);
  return isStatement || isValue ? secretAt(name, value, start) : undefined;
}

function nameAt(text: string, start: number, end: number, isSetting: boolean): Name | undefined {
  const own = text.slice(start, end);
  // "API key" is two words.
  const kind = /^keys?$/i.test(own)
    ? (/(?<=\b|-D)(?:api|access|secret|private|license)[ .]$/i.exec(
        text.slice(Math.max(0, start - 10), start),
      )?.[0] ?? '')
    : '';
  // In a connection string `PWD` is the password, and in an environment the working directory.
  const isOdbc = own === 'PWD' && /^=(?![/~$]|[A-Z]:)/.test(text.slice(end, end + 3));
  // A constant such as `CACHE_NAME_KEY` is no variable of the environment.
  const isConstant =
    /_KEY = ["']/.test(text.slice(end - 4, end + 4)) &&
    !/\$env:$/.test(text.slice(Math.max(0, start - 5), start));
  const secrecy = isOdbc ? 'password' : secrecyOf(kind + (isConstant ? own.toLowerCase() : own), isSetting);
  // A step of a path is no name, and a URL's parameters are read with the URL.
  if (!secrecy || /[/?&]/.test(text.charAt(start - 1))) return undefined;
  const near = text.slice(Math.max(0, start - kind.length - CONTEXT), start - kind.length);
  return { text, name: own, secrecy, before: near.slice(near.lastIndexOf('\n') + 1), isSetting };
}

/** The values that stand under a secret's name in running text: env files, YAML, headers, commands, logs and code. */
export function findNamedValues(text: string, isSetting: boolean): Span[] {
  const spans: Span[] = [];
  for (let hint = matchAt(NAME_HINT, text, 0); hint;) {
    let start = hint.index;
    while (start > hint.index - 101 && /[\w-]/.test(text.charAt(start - 1))) start--;
    // The `n` of an escaped line break is no part of the name.
    if (text[start - 1] === '\\' && /[nrt]/.test(text.charAt(start)) && start < hint.index) start++;
    const end = hint.index + (matchAt(REST_OF_NAME, text, hint.index)?.[0].length ?? 1);
    const name = nameAt(text, start, end, isSetting);
    const found =
      name &&
      (readDefault(name, end) ??
        readAssigned(name, end) ??
        readPaired(name, end) ??
        readFollowing(name, end));
    for (const span of found?.spans ?? []) spans.push(span);
    hint = matchAt(NAME_HINT, text, Math.max(end, found?.end ?? 0));
  }
  return spans;
}
