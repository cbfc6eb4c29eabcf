import { fromBase64 } from './encodings';
import { namesId, secrecyOf, wordSet, type Secrecy } from './names';
import { spanOfGroup } from './tokens';
import {
  isHarmless,
  isIdentifierShaped,
  isPlaceholder,
  isWords,
  looksRandom,
  secretIn,
  type Span,
} from './values';

const AFTER_SCHEME = /:\/\/((?:(?!:\/\/)[^\s"<>`\\]){1,4096})/g;
const PARAMETER =
  /(?:[?&#]|&amp;|;(?=jsessionid))([\w.%[\]-]{1,100})=((?:\$\{[^}]{1,200}\}|[^\s"'<>`\\&#]){1,8192})/dg;
/** Logins with no scheme before them: Go's MySQL driver's, Oracle's, and a proxy's. Each has the password as its group. */
const BARE_LOGINS = [
  /(?<![\w.-])[\w.-]{1,64}:(\S{1,128}?)@(?:tcp6?|unix)\(/dg,
  /(?:oracle:\w{1,8}:|\bsqlplus (?:-\w+ )?)\w{1,64}\/([^\s@]{1,128})@/dg,
  /(?<![^\s"'=(,])(?!sips?:|mailto:)\w[\w.-]{0,63}[:/]([^\s"'/@]{1,128})@(?:\/\/)?[\w.-]{1,253}:\d{2,5}(?![\w:])/dg,
];
const BARE_LOGIN_HINTS = String.raw`@(?:(?:tcp6?|unix)\(|[\w./-]{1,255}:\d)|oracle:|sqlplus`;
const HAS_BARE_LOGIN = new RegExp(BARE_LOGIN_HINTS);

export const URL_HINTS = String.raw`:\\*/\\*/|${BARE_LOGIN_HINTS}|[?&]code=`;

/** In a link, the step after one of these, or after a plural such as `users`, is the id of a thing. */
const BEFORE_IDS =
  wordSet(`d e p u a id commit blob tree raw archive compare file design board proto channel track
  album artist playlist episode show document folder page post video watch embed status item product user image`);
const ENDPOINT =
  /(?:^|[./_-])(?:mcp|sse|(?:web)?hooks?|webhookb2|trigger|tokens?|keys?|secrets?|reset|invite|infura|alchemy)(?:[./_-]|$)/i;
const PINNED_SOURCE = /^(?:[\w-]+\.)*(?:github|githubusercontent|gitlab)\.com\/|^bitbucket\.org\//;

export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** How much of `rest`, which follows `://`, is the user and password. A password may hold `/`, `?` and `@`. */
function userInfoLength(rest: string): number {
  const authority = /^[^/?#]*/.exec(rest)?.[0] ?? '';
  const [, name = '', afterColon] = /^([^:]*)(?::(.*))?$/.exec(authority.replace(/\$\{[^}]*\}/g, '0')) ?? [];
  const isHost =
    afterColon === undefined ||
    name.startsWith('[') ||
    /^(?:\d+|\$?\{?\w*port\}?)\W*$|^\d+,/i.test(afterColon);
  if (authority.includes('@') || isHost) return authority.lastIndexOf('@');
  return /^[^@]{1,256}(?=@[\w[$-])/.exec(rest)?.[0].length ?? -1;
}

function findInUserInfo(info: string, start: number, isWeb: boolean, isSetting: boolean): Span[] {
  const colon = info.replace(/\$\{[^}]*\}/g, (variable) => '0'.repeat(variable.length)).indexOf(':');
  const user = colon === -1 ? info : info.slice(0, colon);
  const password = colon === -1 ? '' : info.slice(colon + 1);
  const standsAlone =
    isWeb && password === '' && (isSetting ? user !== 'git' : user.length >= 8 && !isWords(user));
  const isExample =
    !isSetting && (isPlaceholder(password) || /^(my)?user(name)?:(my)?(pass(word|wd)?|pwd)$/i.test(info));
  return [
    ...(looksRandom(user) || standsAlone ? secretIn(user, start, 'secret') : []),
    ...(isExample ? [] : secretIn(password, start + colon + 1, 'password')),
  ];
}

function isSecretStep(step: string, before: string, isEndpoint: boolean, isSetting: boolean): boolean {
  if (isEndpoint && /^(?=.*\d)(?=.*[a-z])[a-z\d]{12,}$/i.test(step)) return true;
  if (!looksRandom(step) || /\.[a-z\d]{2,5}$/.test(step)) return false;
  if (isSetting || isEndpoint) return true;
  const namesThing = BEFORE_IDS.has(before) || /^[a-z_-]{3,}s$/i.test(before);
  const hasId = isIdentifierShaped(step) || isIdentifierShaped(step.split(/[-_@]/).at(-1) ?? '');
  const isSlug =
    !/^[\w:.~=-]+$/.test(step) ||
    !step.split(/[-_:.]/).some((part) => /[A-Z\d]/.test(part) && looksRandom(part));
  return step.length >= 20 && !namesThing && !hasId && !isSlug;
}

/** `address` is a URL from its host on, or a path alone. */
export function findInPath(address: string, start: number, isSetting: boolean): Span[] {
  const [path = ''] = address.split(/[?#')\]]/, 1);
  if (path.length < 12 || PINNED_SOURCE.test(path)) return [];
  const steps = path.replace(/[.,;:]+$/, '').split('/');
  const isEndpoint = ENDPOINT.test(path) && (isSetting || !/\/messages?\b/.test(path));
  let end = start - 1;
  return steps.flatMap((step, at) => {
    end += step.length + 1;
    const isSecret = at > 0 && isSecretStep(percentDecoded(step), steps[at - 1] ?? '', isEndpoint, isSetting);
    return isSecret && !isPlaceholder(step) ? { start: end - step.length, end } : [];
  });
}

function secrecyOfParameter(name: string, isSetting: boolean): Secrecy | undefined {
  // OAuth's code, and the key of an Azure function.
  if (name === 'code') return 'if-random';
  const secrecy = secrecyOf(percentDecoded(name), true);
  return isSetting && /^(key|sig)$/i.test(name) ? 'secret' : secrecy;
}

/** Finds the secrets in what a parameter encodes. */
type Finder = (decoded: string) => Span[];

/** A URL within a URL, as in a redirect, or a config as JSON or base64. */
function decodedSecrets(value: string, find: Finder): string[] {
  const plain = percentDecoded(value);
  const decoded = fromBase64(plain.replaceAll('-', '+').replaceAll('_', '/')) ?? plain;
  return decoded === value ? [] : find(decoded).map(({ start, end }) => decoded.slice(start, end));
}

/** Services name their keys freely, so in a server's own URL a random value is one unless it is known for an id. */
const isUnnamedKey = (name: string, value: string) =>
  /^[\w+/=.~-]+$/.test(value) && looksRandom(value) && !isHarmless(value) && !namesId(name);

function findInParameters(text: string, isSetting: boolean, findInDecoded: Finder): Span[] {
  return [...text.matchAll(PARAMETER)].flatMap((match) => {
    const { start } = spanOfGroup(match, 2);
    const value = isSetting
      ? (match[2] ?? '')
      : (match[2] ?? '').replace(/\)[\])(].*|(?<!\[masked)[.,;:)\]]{1,8}$/, '');
    const secrecy = secrecyOfParameter(match[1] ?? '', isSetting);
    if (secrecy) return !isSetting && isPlaceholder(value) ? [] : secretIn(value, start, secrecy);
    const span = { start, end: start + value.length };
    const decoded = decodedSecrets(value, findInDecoded);
    if (decoded.length > 0) return { ...span, decoded, isIncidental: true };
    return isSetting && isUnnamedKey(match[1] ?? '', percentDecoded(value)) ? span : [];
  });
}

/** Passwords and tokens before the host of each URL in a text. With `inPath`, also those in its path. */
function findInAddresses(text: string, isSetting: boolean, inPath = true): Span[] {
  return [...text.matchAll(AFTER_SCHEME)].flatMap(({ 1: rest = '', index }) => {
    const start = index + '://'.length;
    const isWeb = /(?:http|ws)s?$/i.test(text.slice(Math.max(0, index - 5), index));
    const at = userInfoLength(rest);
    return [
      ...(at > 0 ? findInUserInfo(rest.slice(0, at), start, isWeb, isSetting) : []),
      ...(isWeb && inPath ? findInPath(rest.slice(at + 1), start + at + 1, isSetting) : []),
    ];
  });
}

/** Secrets in the URLs of a text. It reads the text itself, so that a `${VARIABLE}` keeps its spelling. */
export function findInUrls(text: string, isSetting: boolean, findInDecoded: Finder, inPath = true): Span[] {
  const logins = HAS_BARE_LOGIN.test(text) ? BARE_LOGINS.flatMap((login) => [...text.matchAll(login)]) : [];
  return [
    ...findInAddresses(text, isSetting, inPath),
    ...findInParameters(text, isSetting, findInDecoded),
    ...logins.flatMap((match) => {
      const [, password = ''] = match;
      return isPlaceholder(password) ? [] : secretIn(password, spanOfGroup(match, 1).start, 'password');
    }),
  ];
}
