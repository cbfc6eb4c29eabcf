import { isSecretName, NAME_HINTS } from './names';

/** Shorter values are too likely to be ordinary words, and masking them would wreck a recording. */
export const MIN_SECRET_LENGTH = 8;

export type Span = [start: number, end: number];

/** Credentials that their issuers make recognisable: a prefix, then the rest. */
const TOKEN_SHAPES: [prefix: string, rest: string][] = [
  ['sk-', String.raw`(?=[\w-]{0,60}\d)[\w-]{20,}`],
  ['[sr]k_(?:live|test)_', String.raw`\w{16,}`],
  ['gh[pousr]_', String.raw`\w{20,}`],
  ['github_pat_', String.raw`\w{20,}`],
  ['glpat-', String.raw`[\w-]{16,}`],
  ['xox[abeprs]-', String.raw`[\w-]{10,}`],
  ['A[KS]IA', String.raw`[A-Z\d]{16}\b`],
  ['AIza', String.raw`[\w-]{35}`],
  [String.raw`ya29\.`, String.raw`[\w-]{20,}`],
  ['(?:npm|hf|ntn|lin_api)_', String.raw`[A-Za-z\d]{30,}`],
  ['eyJ', String.raw`[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`],
];

const TOKEN = new RegExp(
  TOKEN_SHAPES.map(([prefix, rest]) => String.raw`(?<![\w-])${prefix}${rest}`).join('|'),
  'g',
);

/** In each, the last group that matched is the secret. */
const FRAMED_SECRETS = [
  /:\/\/[^\s:/@"'<>]{0,256}:([^\s/"<>]{1,256})@/dg,
  /\b(?:Bearer|bearer) (?!(?:resource_metadata|authorization_uri|error_\w+)=)(?=[\w.~+/-]{0,60}[\d._-]\w)([\w.~+/=-]{8,})/dg,
  /(?:authorization["']?: *["']?[a-z]+ |cookie: *)([^\r\n"'\\]{8,})/dgi,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[^-]|-(?!----)){1,16384})/dg,
];

const NAME_HINT = new RegExp(NAME_HINTS, 'gi');
const NAME_CHARACTER = /[\w-]/;
const REST_OF_NAME = /[\w-]*/y;
const ASSIGNED_VALUE =
  /(\\?["']? {0,4}(?:=>|[:=]) {0,4}| )(?:\\"([^"\\\n]+)|"((?:[^"\\\n]|\\.){1,8192})|'([^'\n]+)|([^\s"'&,;<>(){}[\]\\]+))/dy;

/**
 * Matches any text, raw JSON included, in which there could be something to mask. It must seldom match
 * otherwise: most calls carry a `progressToken`, and a match costs them several times the work.
 */
export const SECRET_HINTS = [
  String.raw`(?:${NAME_HINTS})(?<!progresstoken)(?:[\w-]{0,100}\\*["']?\s{0,100}(?:[:=]|\\u00)|(?<=(?:(?<![\w-])|\\[bfnrt]|\\u\w{4})-[\w-]{1,70}))`,
  String.raw`:\\*/\\*/[^\s"/@]{1,512}@|:\\u002f|bearer |-----BEGIN`,
  ...TOKEN_SHAPES.map(([prefix]) => prefix),
].join('|');

function lastGroup(match: RegExpExecArray): Span {
  return match.indices?.findLast((span) => span !== undefined) ?? [0, 0];
}

/** `API_KEY=…`, `"password": "…"` and `--token …` in running text. */
function* assignedSecrets(text: string): Generator<Span> {
  NAME_HINT.lastIndex = 0;
  for (let hint = NAME_HINT.exec(text); hint; hint = NAME_HINT.exec(text)) {
    let start = hint.index;
    while (NAME_CHARACTER.test(text.charAt(start - 1))) start--;
    REST_OF_NAME.lastIndex = hint.index;
    REST_OF_NAME.test(text);
    const end = (NAME_HINT.lastIndex = ASSIGNED_VALUE.lastIndex = REST_OF_NAME.lastIndex);

    const name = text.slice(start, end);
    if (text[end] === ' ' && !name.startsWith('--') && !/^ +[:=]/.test(text.slice(end, end + 5))) continue;
    const match = isSecretName(name) ? ASSIGNED_VALUE.exec(text) : null;
    if (!match) continue;
    const [, separator, , , , bare] = match;
    const span = lastGroup(match);
    NAME_HINT.lastIndex = span[1];
    // In prose and code ("token: required", "key = lookup") a bare word is not a value. After a flag or header it is.
    const isWord = bare !== undefined && separator !== '=' && !/^(--|x-)/i.test(name) && !/\d/.test(bare);
    if (!isWord && span[1] - span[0] >= MIN_SECRET_LENGTH) yield span;
  }
}

export function findTokens(text: string): Span[] {
  return Array.from(text.matchAll(TOKEN), (match) => [match.index, match.index + match[0].length]);
}

/** Where text holds a secret that its shape or its surroundings give away. */
export function findSecrets(text: string): Span[] {
  return [
    ...findTokens(text),
    ...FRAMED_SECRETS.flatMap((pattern) => Array.from(text.matchAll(pattern), lastGroup)),
    ...assignedSecrets(text),
  ];
}
