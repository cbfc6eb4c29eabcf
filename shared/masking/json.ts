import { endOfJsonString } from '../common/json';
import { isCertain, isDescription, secrecyOf, type Secrecy } from './names';
import { placeOfMember, type Place } from './places';
import { isDeclaration } from './source-code';
import { looksRandom, withoutScheme } from './values';

const DECLARATION_LENGTH = 300;
const MAX_WORDS = 2000;
/** In `{name: "DB_PASSWORD", value: …}`, one field names what another holds. */
const LABELS =
  /^(?:(?:parameter|variable|env|field|header|secret)_?)?(?:name|key)$|^(?:label|field|header|variable|id|type|placeholder)$/i;
const ELEMENTS = /^(?:element|selector|locator|target)$/;
const VALUES = /^(?:(?:parameter|variable|env|field|header|secret|string|current|default)_?)?values?$/i;

/** A string or a number in a JSON document. */
export interface Leaf {
  text: string;
  start: number;
  end: number;
  place: Place;
  /** Of the name that it stands under, at any depth. */
  secrecy?: Secrecy;
  isIncidental?: boolean;
  isNumber?: boolean;
}

export interface LeafVisitor {
  /** A leaf may come again, once more is known of it. */
  leaf(leaf: Leaf): void;
  key(key: Leaf): void;
  /** The strings of a list that may be a command line. Each has been visited as a leaf. */
  words(words: Leaf[]): void;
}

type Standing = Pick<Leaf, 'place' | 'secrecy' | 'isIncidental'>;

interface Container extends Standing {
  start: number;
  /** Of the member that is being read. In a list, every member stands as the list does. */
  member: Standing;
  key?: string;
  /** Only a list has these. */
  words?: Leaf[];
  label?: { secrecy: Secrecy; isElement: boolean };
  values?: { start: number; end: number; isText: boolean }[];
}

function standingOfMember(parent: Container, key: string): Standing {
  const place = placeOfMember(parent.place, key);
  if (place === 'fixed') return { place };
  const own = secrecyOf(key, place === 'setting');
  if (!isCertain(parent.secrecy) || isCertain(own))
    // `auth: {pass: …}` leaves no doubt.
    return { place, secrecy: parent.secrecy && key === 'pass' ? 'password' : own };
  return { place, secrecy: parent.secrecy, isIncidental: !own && (!VALUES.test(key) || isDescription(key)) };
}

function noteMember(parent: Container, start: number, end: number, text?: string): void {
  const { key = '', place } = parent;
  if (parent.words || isCertain(parent.secrecy) || !/^(data|setting|message|result)$/.test(place)) return;
  if (VALUES.test(key) || key === 'text') (parent.values ??= []).push({ start, end, isText: key === 'text' });
  else if (text !== undefined && (LABELS.test(key) || ELEMENTS.test(key))) {
    const secrecy = secrecyOf(text, place === 'setting');
    // "token" is also a kind of thing, in a lexer's output or a wallet's.
    if (secrecy && (key !== 'type' || secrecy === 'password'))
      parent.label = { secrecy, isElement: ELEMENTS.test(key) };
  }
}

/** `["Authorization", "…"]`. A list of names looks the same, so the second must look like a secret. */
function visitPair([name, value]: Leaf[], visitor: LeafVisitor): void {
  const secrecy = name && secrecyOf(name.text);
  if (!name || !value || !isCertain(secrecy)) return;
  const isHeader = /^(authorization|(set-)?cookie|x-.*)$/i.test(name.text) && /[ =\d]/.test(value.text);
  if (isHeader || looksRandom(withoutScheme(value.text))) visitor.leaf({ ...value, secrecy });
}

/**
 * Visits the leaves of valid JSON text, with where each stands. It reads the text and builds no value, so that
 * depth is no trouble and whatever is not masked stays as it was written.
 */
export function visitLeaves(
  json: string,
  root: Standing,
  visitor: LeafVisitor,
  from = 0,
  to = json.length,
): void {
  const token = /["{}[\]]|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;
  const outer: Container[] = [];
  let open: Container = { ...root, start: from, member: root };

  token.lastIndex = from;
  for (let match = token.exec(json); match && match.index < to; match = token.exec(json)) {
    const { 0: found, index: start } = match;
    if (found === '{' || found === '[') {
      let { member } = open;
      if (found === '{' && member.secrecy && member.place !== 'schema') {
        const [own = ''] = json.slice(start, start + DECLARATION_LENGTH).split('}', 1);
        if (isDeclaration(own)) member = { place: member.place };
      }
      outer.push(open);
      const { place, secrecy, isIncidental } = member;
      open = { place, secrecy, isIncidental, start, member, words: found === '[' ? [] : undefined };
    } else if (found === '}' || found === ']') {
      const { label, values = [], words = [], place } = open;
      for (const value of label ? values : [])
        if (!value.isText || label?.isElement)
          visitLeaves(json, { place, secrecy: label?.secrecy }, visitor, value.start, value.end);
      if (words.length === 2) visitPair(words, visitor);
      if (words.length > 0) visitor.words(words);
      const closed = open;
      open = outer.pop() ?? open;
      noteMember(open, closed.start, start + 1);
    } else {
      const isNumber = found !== '"';
      const end =
        (token.lastIndex =
        colon.lastIndex =
          isNumber ? token.lastIndex : endOfJsonString(json, start));
      const literal = isNumber ? found : json.slice(start + 1, end - 1);
      const text = literal.includes('\\') ? (JSON.parse(json.slice(start, end)) as string) : literal;
      if (!isNumber && colon.test(json)) {
        visitor.key({ text, start, end, place: open.place });
        open.key = text;
        open.member = standingOfMember(open, text);
        continue;
      }
      const { place, secrecy, isIncidental } = open.member;
      const leaf = { text, start, end, place, secrecy, isIncidental, isNumber };
      visitor.leaf(leaf);
      if (!isNumber && open.words && open.words.length < MAX_WORDS) open.words.push(leaf);
      noteMember(open, start, end, text);
    }
  }
}
