import { CLOSING, readQuoted } from './assigned-values';
import { matchAt, quotedAt, type NameInText } from './name-in-text';
import { isCertain, type Secrecy } from './names';
import type { Found } from './nested-values';
import { isUpperCase } from './source-code';
import { isWords } from './values';

const QUOTE = String.raw`\\*["'\x60]`;
/** The rest of a selector or a label, up to its closing quote. */
const END_OF_SELECTOR = String.raw`[\w \]*:]{0,30}(?:${QUOTE}\])?${QUOTE}`;
const SETTER = /^(?:set|with)/i;
const TAKES_LOGIN = /(?:auth|credentials?)$/i;
const TYPES_INTO = /\b(?:fill|type)\([^()]*$/;

/** A way in which code gives a secret's name a string, other than by assigning it. */
interface Idiom {
  /** What stands between the name and the string. */
  gap: RegExp;
  /** What must follow the string's closing quote. */
  after?: string;
  /** Where the idiom says more than the name does. */
  secrecy?: Secrecy;
  applies: (name: NameInText, value: string) => boolean;
}

const gapOf = (pattern: string) => new RegExp(String.raw`${pattern}(?=${QUOTE})`, 'y');

const IDIOMS: Idiom[] = [
  {
    // process.env.DB_PASSWORD || '…'
    gap: gapOf(String.raw`${CLOSING}\)? ?(?:\|\||\?\?|\?:| or ) ?`),
    applies: ({ name }, value) => isUpperCase(name) || !(isWords(value) || value.includes(' ')),
  },
  {
    // os.getenv("DB_PASSWORD", "…")
    gap: gapOf(`${QUOTE}, ?`),
    after: ')',
    applies: ({ name, before }) => isUpperCase(name) && /(?:env|environ\.get|ENV\.fetch)\(\W+$/i.test(before),
  },
  {
    // source.setPassword("…")
    gap: gapOf(String.raw`\(`),
    after: ')',
    applies: ({ name, secrecy }, value) =>
      SETTER.test(name)
        ? !/cookie/i.test(name)
        : secrecy === 'password' && !isWords(value) && !value.includes(' '),
  },
  {
    // auth=("admin", "…")
    gap: gapOf(String.raw`(?: ?= ?)?\((?:${QUOTE}[^"'\n\\]{0,80}${QUOTE}|\w{1,40}), ?`),
    after: ')',
    secrecy: 'password',
    applies: ({ name }, value) =>
      TAKES_LOGIN.test(name) && (name === 'auth' || /basic/i.test(name) || !isWords(value)),
  },
  {
    // getByLabel('Password').fill('…') and querySelector('#password').value = '…'
    gap: gapOf(
      String.raw`${END_OF_SELECTOR}(?:[^()\n]{0,40})\){1,2}\.(?:(?:fill|type|pressSequentially|send_?[kK]eys|val|setValue)\(|value ?= ?)`,
    ),
    applies: () => true,
  },
  {
    // page.fill('#password', '…')
    gap: gapOf(`${END_OF_SELECTOR}, ?`),
    applies: ({ before }) => TYPES_INTO.test(before),
  },
  {
    // variable "db_password" { default = "…" }
    gap: gapOf(String.raw`${QUOTE} \{[^{}]{0,300}?\b(?:default|value) {0,20}= `),
    applies: ({ secrecy }) => isCertain(secrecy),
  },
];

/** A string that source code passes, types or falls back on as the secret whose name ends at `end`. */
export function readLiteralInCode(name: NameInText, end: number): Found | undefined {
  const { text } = name;
  for (const { gap, after = '', secrecy = name.secrecy, applies } of IDIOMS) {
    const at = end + (matchAt(gap, text, end)?.[0].length ?? 0);
    const quoted = at > end && quotedAt(text, at);
    if (!quoted || !applies(name, quoted.value)) continue;
    const rest = quoted.start + quoted.value.length + (quoted.start - at);
    if (text.startsWith(after, rest)) return readQuoted({ ...name, secrecy }, at);
  }
  return undefined;
}
