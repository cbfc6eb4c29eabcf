import { asObject, isObject, tryParseJson } from '../../common/json';
import { memberNamed } from '../../common/json-outline';
import { asRecord, parseHeader } from '../../session/journal';
import { otherPeer } from '../directions';
import { isBlank, matching, timeOf, unreadable, type Entry, type ImportFormat } from '../format';
import { elementsOf, firstElement } from '../json-text';

const FLAGS = ['masked', 'notUtf8', 'unfinished', 'partial', 'untimed'] as const;

/** As it is written there, so that large integers stay exact. */
function messageText(record: string): string | undefined {
  const node = memberNamed(record, { start: record.indexOf('{'), end: record.length }, 'message');
  return node && record.slice(node.start, node.end);
}

/** From a record of a journal, or one as `log --json` prints it. */
function entryOf(json: string): Entry {
  const fields = asObject(tryParseJson(json));
  const { time, to } = fields;
  if (typeof time === 'string') fields.time = timeOf(time);
  if (to === 'client' || to === 'server') fields.from = otherPeer(to);
  const record = asRecord(fields);
  if (!record) return unreadable(json);
  if (record.from === 'deck') return { time: record.time, from: 'deck', event: record.event };
  const text = record.text ?? messageText(json);
  if (text === undefined) return unreadable(json);
  const flags = Object.fromEntries(FLAGS.filter((flag) => record[flag] === true).map((flag) => [flag, true]));
  const { from, run = 1, mark, cutFrom, omitted } = record;
  return { time: record.time, from, run, mark, text, flags: { ...flags, cutFrom, omitted } };
}

/** A pasted file may have a line or two before it. */
const headerIn = (sample: string[]) =>
  sample.slice(0, 3).find((line) => {
    const header = tryParseJson(line);
    return isObject(header) && typeof header.format === 'number' && ('id' in header || 'startedAt' in header);
  });

export const SESSION: ImportFormat = {
  id: 'session',
  label: 'an MCP Deck session file',
  score: (sample) =>
    headerIn(sample) ? Infinity : matching(/^\{"(seq":\d+,"time|time)":[^,]+,"from":"/)(sample),
  header(sample) {
    const header = headerIn(sample);
    return header ? parseHeader(header) : {};
  },
  *read({ sample, lines }) {
    const header = headerIn(sample);
    for (const { text } of lines) if (text !== header && !isBlank(text)) yield entryOf(text);
  },
};

export const JSON_ARRAY: ImportFormat = {
  id: 'json',
  label: "MCP Deck's JSON array",
  score(sample) {
    const { time, from } = asObject(firstElement(sample));
    return time !== undefined && from !== undefined ? Infinity : 0;
  },
  *read({ lines }) {
    for (const element of elementsOf(lines)) if (!isBlank(element)) yield entryOf(element);
  },
};
