import { secrecyOf, wordSet, type Secrecy } from './names';
import { spanOfGroup } from './tokens';
import { isIdentifierShaped, isPlaceholder, isWords, looksRandom, secretIn, type Span } from './values';

const AFTER_SCHEME = /:\/\/((?:(?!:\/\/)[^\s"<>`\\]){1,4096})/g;
const PARAMETER =
  /(?:[?&#]|&amp;|;(?=jsessionid))([\w.%[\]-]{1,100})=((?:\$\{[^}]{1,200}\}|[^\s"'<>`\\&#]){1,8192})/dg;
/** Go's MySQL driver, and Oracle's. */
const DRIVER_LOGIN =
  /(?:(?<![\w.-])[\w.-]{1,64}:(\S{1,128}?)@(?:tcp6?|unix)\(|oracle:\w{1,8}:\w{1,64}\/([^\s@]{1,128})@)/dg;

export const URL_HINTS = String.raw`:\\*/\\*/|@(?:tcp6?|unix)\(|oracle:|[?&]code=`;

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

function findInParameters(text: string, isSetting: boolean): Span[] {
  return [...text.matchAll(PARAMETER)].flatMap((match) => {
    const { start } = spanOfGroup(match, 2);
    const value = isSetting
      ? (match[2] ?? '')
      : (match[2] ?? '').replace(/\)[\])(].*|(?<!\[masked)[.,;:)\]]{1,8}$/, '');
    const secrecy = secrecyOfParameter(match[1] ?? '', isSetting);
    if (secrecy) return !isSetting && isPlaceholder(value) ? [] : secretIn(value, start, secrecy);
    // A URL within a URL, as in a redirect.
    const isNested = /%3[AF]/i.test(value) && findInUrls(percentDecoded(value), false).length > 0;
    return isNested ? { start, end: start + value.length, isIncidental: true } : [];
  });
}

/** Passwords and tokens before the host of each URL in a text. With `inPath`, also those in its path. */
export function findInAddresses(text: string, isSetting: boolean, inPath = true): Span[] {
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
export function findInUrls(text: string, isSetting: boolean, inPath = true): Span[] {
  const logins = /@(?:tcp6?|unix)\(|oracle:/.test(text) ? [...text.matchAll(DRIVER_LOGIN)] : [];
  return [
    ...findInAddresses(text, isSetting, inPath),
    ...findInParameters(text, isSetting),
    ...logins.flatMap((match) => {
      const group = match[1] === undefined ? 2 : 1;
      const password = match[group] ?? '';
      return isPlaceholder(password) ? [] : secretIn(password, spanOfGroup(match, group).start, 'password');
    }),
  ];
}
