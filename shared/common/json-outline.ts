import { endOfJsonString, tryParseJson } from './json';

/**
 * A value, by its place in JSON text. Nothing is parsed until it is looked at, so large integers stay exact,
 * repeated keys are all there, depth costs no stack, and text that was cut short still has an outline.
 */
export interface JsonNode {
  key?: string | number;
  start: number;
  end: number;
}

function matchFrom(pattern: RegExp, json: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(json) ? pattern.lastIndex - 1 : json.length;
}

const TOKEN = /[^\s,:]/g;
const STRUCTURE = /["{}[\]]/g;
const AFTER_WORD = /[\s,\]}]/g;

export const isContainer = (json: string, { start }: JsonNode) => json[start] === '{' || json[start] === '[';

/** The first value at or after `from`. */
export function nodeAt(json: string, from = 0): JsonNode {
  const start = matchFrom(TOKEN, json, from);
  if (json[start] === '"') return { start, end: endOfJsonString(json, start) };
  if (!isContainer(json, { start, end: start }))
    return { start, end: matchFrom(AFTER_WORD, json, start + 1) };
  let end = start;
  let depth = 0;
  do {
    const at = matchFrom(STRUCTURE, json, end);
    end = json[at] === '"' ? endOfJsonString(json, at) : Math.min(at + 1, json.length);
    if (json[at] !== '"') depth += json[at] === '{' || json[at] === '[' ? 1 : -1;
  } while (depth > 0 && end < json.length);
  return { start, end };
}

/** A string's characters, or the text of anything else. */
export function textOfNode(json: string, { start, end }: JsonNode): string {
  const text = json.slice(start, end);
  if (!text.startsWith('"')) return text;
  return (tryParseJson(text) ?? tryParseJson(`${text}"`) ?? text.slice(1)) as string;
}

export function membersOf(json: string, parent: JsonNode): JsonNode[] {
  const members: JsonNode[] = [];
  if (!isContainer(json, parent)) return members;
  for (let at = parent.start + 1; ;) {
    const first = nodeAt(json, at);
    if (first.start >= parent.end || /[\]}]/.test(json.charAt(first.start))) return members;
    const member = json[parent.start] === '[' ? first : nodeAt(json, first.end);
    if (member.start >= parent.end) return members;
    member.key = member === first ? members.length : textOfNode(json, first);
    members.push(member);
    at = member.end;
  }
}

export function memberNamed(json: string, parent: JsonNode | undefined, key: string): JsonNode | undefined {
  return parent && membersOf(json, parent).findLast((member) => member.key === key);
}

/** As JavaScript and jq spell it. */
export function pathTo(parent: string, key: string | number): string {
  if (typeof key === 'number' || !/^[A-Za-z_]\w*$/.test(key)) return `${parent}[${JSON.stringify(key)}]`;
  return parent ? `${parent}.${key}` : key;
}
