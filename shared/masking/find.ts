import { COMMAND_HINT, findInCommandText } from './command-line';
import { COOKIE_HINT, findCookies } from './cookies';
import { findInManifests } from './manifests';
import { findNamedValues } from './named-values';
import { NAME_HINTS } from './names';
import { findInTables } from './tables';
import { findCredentials, findTokens, TOKEN_HINT } from './tokens';
import { findInUrls, URL_HINTS } from './urls';
import type { Span } from './values';
import { findInXml } from './xml';

/** An escape can hide any of the other hints. */
const ESCAPED_ASCII = String.raw`\\u00[2-7]`;
/** One pattern of them all is slower than these in turn. */
const HINTS = [
  ...[NAME_HINTS, `${URL_HINTS}|${ESCAPED_ASCII}`].map((hints) => new RegExp(hints, 'i')),
  COMMAND_HINT,
  new RegExp(`${TOKEN_HINT.source}|${COOKIE_HINT.source}`),
];

/** False means that nothing in the text, be it plain or JSON, gives a secret away. Most messages end here. */
export const hasHint = (text: string) => HINTS.some((hint) => hint.test(text));

/** A parameter within a parameter is decoded this many times. */
const MAX_DECODINGS = 2;

/**
 * Where a text holds a secret that its shape or its surroundings give away. `isSetting`: the text is an argument,
 * a variable's value or a server's URL, so it is neither prose nor source code.
 */
export function findSecrets(text: string, isSetting = false, decodings = 0): Span[] {
  if (decodings > MAX_DECODINGS || !hasHint(text)) return [];
  return [
    findTokens(text),
    findCredentials(text),
    findInUrls(text, isSetting, (decoded) => findSecrets(decoded, isSetting, decodings + 1)),
    findNamedValues(text, isSetting),
    findInXml(text),
    findInCommandText(text),
    findCookies(text),
    findInTables(text),
    findInManifests(text),
  ].flat();
}
