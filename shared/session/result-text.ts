import { endOfJsonString } from '../common/json';

/** A longer text that starts like an error is more likely a log that was asked for. */
const ERROR_TEXT_LENGTH = 4000;
const DUMP_LENGTH = 20_000;
const SHORTEST_CUT = 500;

const ERROR_OPENINGS = new RegExp(
  String.raw`^(?:[\s❌*[]|⚠\ufe0f?){0,6}(?:${[
    String.raw`(?:[\w.]{1,30} ?)?(?:Error|Exception|ERROR)(?: \w{1,20}ing\b[^:\n]{0,80}| \d{3})?[:\]]`,
    String.raw`(?:error|[Ff]atal|Failed): `,
    String.raw`(?:Failed|Unable) to \w`,
    String.raw`An (?:unexpected )?error (?:has )?occurred`,
    String.raw`Traceback \(most recent call last\)`,
  ].join(
    '|',
  )})|^\{\s*"(?:error"\s*:\s*(?:"[^"]|\{\s*"|true)|(?:success|ok)"\s*:\s*false\s*,\s*"error|status"\s*:\s*"error")`,
  'u',
);
const OPENS_JSON = /^\s{0,8}(?:\{\s*"|\[\s*[{["])/;
const NOTICE = /truncat|omitted|\bcut\b|\bmore\b|remaining|continu|\bnext\b|showing|\.\.\.|…/i;

export function readsAsError(text: string): boolean {
  return text.length <= ERROR_TEXT_LENGTH && ERROR_OPENINGS.test(text);
}

const closesJson = (text: string) => /[}\]]\s*$/.test(text.slice(-8));

export function isJsonDump(text: string): boolean {
  return text.length >= DUMP_LENGTH && OPENS_JSON.test(text) && closesJson(text);
}

function leavesJsonOpen(text: string): boolean {
  let depth = 0;
  for (let at = text.search(/\S/); at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfJsonString(text, at) - 1;
    else if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0) return false;
  }
  return true;
}

/** A length that someone would choose as a limit. */
const isRound = (length: number) =>
  /^(?:[1-9]|[12]5)0{3,}$/.test(String(length)) || Number.isInteger(Math.log2(length));

/** Why a text seems to have been cut short without saying so. */
export function signOfCut(text: string): string | undefined {
  if (text.length < SHORTEST_CUT) return undefined;
  const sign =
    OPENS_JSON.test(text) && !closesJson(text) && leavesJsonOpen(text)
      ? 'stops in the middle of its JSON'
      : isRound(text.length) && /[\w, ]$/.test(text.slice(-1))
        ? `stops in mid-sentence at exactly ${text.length} characters`
        : undefined;
  return sign && !NOTICE.test(text.slice(-120)) ? sign : undefined;
}
