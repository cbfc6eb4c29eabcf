import { isDescription, secrecyOf, type Secrecy } from './names';
import { spanOfGroup } from './tokens';
import { isHarmless, isIdentifierShaped, isPlaceholder, looksRandom, secretIn, type Span } from './values';

const FLAG = /^--?[A-Za-z][\w.-]{0,80}$/;
const TAKES_TWO_WORDS = /^(?:-H|--(?:headers?|set|var))$/;
const TAKES_LOGIN = /^(?:-u|--(?:proxy-)?user|--login)$/;
const USER_FLAG = /^(?:-u|-U|--user(?:name)?)/;
const PORT_OR_PROJECT = /^[\d.:]+(?:\/\w+)?$|^-/;
const USES_HASHES = /^(?:(?:docker|podman|git|nerdctl)(?:\.exe)?|exec|attach|start)$/;
const TAKES_ID = /(?:project|tenant|workspace|account|commit|rev|sha|org|team|client|subscription|database)$/;
const SHAPED_LIKE_KEY = /^(?!-)[\w+=.~-]{20,}$|^[A-Za-z\d+/]{32,}=*$/;

/** Passwords that only the program's name gives away. The last group of each is the password. */
const IN_TEXT = [
  String.raw`\b(?:mysql\w{0,5}|mariadb)\b.{0,200}? -p(?=[^\s"'])`,
  String.raw`\b(?:sshpass|docker login|mongosh|mysql\w{0,5}(?= .{0,200}-p["']))\b.{0,200}? -p ?`,
  String.raw`\bredis-cli\b.{0,200}? -a `,
  String.raw`\bsqlcmd\b.{0,200}? -P `,
  String.raw`\bcurl\b.{0,400}? (?:-u ?|--user[ =])["']?[^\s:"']{0,100}:`,
  String.raw`\bIDENTIFIED (?:WITH \w+ )?BY (?=["'])`,
];
const PASSWORD_IN_TEXT = new RegExp(
  String.raw`(?:${IN_TEXT.join('|')})(?:(["'])(.{1,256}?)\1|([^\s"']{1,256}))`,
  'dg',
);

export const COMMAND_HINTS =
  'mysql|mariadb|docker login|mongosh|redis-cli|sqlcmd|curl|identified |"-[upP]|"--user';

export function findInCommandText(text: string): Span[] {
  return [...text.matchAll(PASSWORD_IN_TEXT)].flatMap((match) => {
    const group = match[2] === undefined ? 3 : 2;
    const password = match[group] ?? '';
    return isPlaceholder(password) ? [] : secretIn(password, spanOfGroup(match, group).start, 'password');
  });
}

/** The secrecy that the words before it give to a word of a command line. */
function secrecyAt(words: string[], at: number): Secrecy | undefined {
  const previous = words[at - 1] ?? '';
  const word = words[at] ?? '';
  if (word.startsWith('--')) return undefined;
  if (FLAG.test(previous)) return /^-[A-Za-z]$/.test(word) ? undefined : secrecyOf(previous);
  // `--header X-API-Key VALUE`
  const isPair = TAKES_TWO_WORDS.test(words[at - 2] ?? '') && /^[\w-]+:?$/.test(previous);
  return isPair && !word.startsWith('-') ? secrecyOf(previous, true) : undefined;
}

/** A key that is given with no name, as some servers take theirs. */
function isBareSecret(word: string, flag: string, words: string[]): boolean {
  if (!SHAPED_LIKE_KEY.test(word) || !looksRandom(word) || isHarmless(word)) return false;
  if (isDescription(flag) || TAKES_ID.test(flag) || /\.[a-z]{2,4}$/.test(word)) return false;
  return !(isIdentifierShaped(word) && words.some((one) => USES_HASHES.test(one)));
}

/**
 * For each word of a command line, the secrets that its place among the others gives away. `isSetting`: it starts
 * a server, where a random word is a key. In a call's arguments that would more often be a commit or an id.
 */
export function findInWords(words: string[], isSetting: boolean): Span[][] {
  // After `docker run`, `-u` is a user and `-p` a port.
  const hasLogin = words.some((word) => USER_FLAG.test(word)) && !words.includes('run');
  return words.map((word, at) => {
    const previous = words[at - 1] ?? '';
    const secrecy = secrecyAt(words, at);
    if (secrecy) return secretIn(word, 0, secrecy);
    const colon = word.indexOf(':');
    if (TAKES_LOGIN.test(previous) && colon > 0 && !/^(\d+:\d+|(\w+):\2)$|:\/\/|^\$\(/.test(word))
      return secretIn(word.slice(colon + 1), colon + 1, 'password');
    if (hasLogin && /^-[pP]$/.test(previous) && !PORT_OR_PROJECT.test(word))
      return secretIn(word, 0, 'secret');
    if (hasLogin && /^-p[^-\s]/.test(word) && !/^-p(ort|ass|roject|\d+$)/.test(word))
      return secretIn(word.slice(2), 2, 'password');
    const [, assigned = '', value = word] = /^(--?[\w-]+=)(.*)$/.exec(word) ?? [];
    const flag = assigned || (FLAG.test(previous) ? previous : '');
    return isSetting && isBareSecret(value, flag.replace(/=$/, ''), words)
      ? [{ start: assigned.length, end: word.length }]
      : [];
  });
}
