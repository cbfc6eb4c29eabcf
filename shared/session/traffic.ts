import { plural, truncate } from '../format';
import { listKindOf, LISTS } from '../inventory/lists';
import { asArray, asObject, asString, limitDepth, type JsonObject } from '../json';
import {
  asImplementation,
  failureOf,
  isHandshake,
  isStream,
  labelOf,
  messagesIn,
  META,
  type Message,
  type Notification,
  type Request,
  type Response,
} from '../protocol/messages';
import { escapeControls, plainLine } from '../terminal-text';
import { describeEvent, isTrouble } from './events';
import { rawMessage, type DeckEvent, type JournalRecord, type Mark } from './journal';
import type { Carriage, Entry } from './timeline';

const DETAIL_LENGTH = 200;

export type RowStatus =
  | 'ok'
  | 'error'
  | 'tool error'
  | 'not supported'
  | 'needs input'
  | 'waiting'
  | 'listening'
  | 'cancelled'
  | 'no answer'
  | 'bad frame';

export interface TrafficRow {
  index: number;
  time: number;
  from: JournalRecord['from'];
  label: string;
  detail: string;
  status?: RowStatus;
  trouble?: boolean;
  /** What MCP Deck had to do with it. */
  mark?: Mark;
  /** For a restart that changed the tools, the new run. */
  changedRun?: number;
  took?: number;
  size?: number;
  http?: Carriage;
}

/** A part of a row, read back from the journal. */
export interface ReadPart {
  record: JournalRecord;
  line: string;
  bytes: number;
  member: number;
}

export function messageOfPart({ record, member }: ReadPart): Message | undefined {
  return 'message' in record ? messagesIn(record.message)[member] : undefined;
}

/** The exact text that crossed the wire, less what was masked. */
export function textOfPart({ record, line }: Pick<ReadPart, 'record' | 'line'>): string {
  if (record.from === 'deck') return JSON.stringify(record.event);
  return record.text ?? rawMessage(line);
}

function sizeOf(part: ReadPart): number {
  const cutFrom = part.record.from === 'deck' ? undefined : part.record.cutFrom;
  // What surrounds a message in its record is ASCII, so there characters are bytes.
  return cutFrom ?? part.bytes - (part.line.length - textOfPart(part).length);
}

function preview(fields: JsonObject): string {
  const shown = Object.entries(fields).filter(([name]) => name !== '_meta');
  return shown
    .slice(0, 8)
    .map(([name, value]) => `${name}: ${truncate(JSON.stringify(limitDepth(value, 8)), DETAIL_LENGTH)}`)
    .join(', ');
}

export function detailOf({ method, params }: Request | Notification, answer: Response | undefined): string {
  const kind = listKindOf(method);
  if (kind && answer && !answer.error) return plural(asArray(answer.result[kind]).length, LISTS[kind].noun);
  if (isHandshake(method)) {
    const client = asImplementation(params.clientInfo ?? asObject(params._meta)[META.clientInfo]);
    return client ? `${client.name} ${client.version ?? ''}` : '';
  }
  return asString(params.uri) ?? preview(method === 'tools/call' ? asObject(params.arguments) : params);
}

function statusOf(
  request: Request,
  answer: Response | undefined,
  unanswered: Entry['unanswered'],
): RowStatus {
  // A legacy server's error is the expected answer to the era probe.
  if (answer?.error) return request.method === 'server/discover' ? 'not supported' : 'error';
  if (answer && failureOf(answer) !== undefined) return 'tool error';
  if (answer) return answer.result.resultType === 'input_required' ? 'needs input' : 'ok';
  if (unanswered === 'cancelled') return 'cancelled';
  if (isStream(request.method)) return unanswered === 'waiting' ? 'listening' : 'ok';
  return unanswered === 'waiting' ? 'waiting' : 'no answer';
}

const TROUBLE = new Set<RowStatus | undefined>(['error', 'tool error', 'no answer', 'bad frame']);

function describe(
  entry: Entry,
  first: ReadPart,
  answer?: ReadPart,
): Pick<TrafficRow, 'label' | 'detail' | 'status'> {
  const { record } = first;
  if (record.from === 'deck') return { label: truncate(describeEvent(record.event), 400), detail: '' };
  const start = () => textOfPart(first).slice(0, DETAIL_LENGTH * 2);
  if (record.from === 'stderr') return { label: 'stderr', detail: plainLine(start()) };
  if (record.cutFrom) return { label: 'too large to record', detail: start() };

  const message = messageOfPart(first);
  if (record.mark === 'withheld' && message && message.kind !== 'invalid')
    return { label: message.kind === 'response' ? 'answer' : labelOf(message), detail: start() };
  switch (message?.kind) {
    case 'notification':
      return { label: labelOf(message), detail: detailOf(message, undefined) };
    case 'request': {
      const reply = answer && messageOfPart(answer);
      const response = reply?.kind === 'response' ? reply : undefined;
      const status = statusOf(message, response, entry.unanswered);
      return { label: labelOf(message), detail: detailOf(message, response), status };
    }
    case 'response':
      return {
        label: record.mark ? 'answer' : 'answer to no request',
        detail: start(),
        status: message.error && 'error',
      };
    default:
      return { label: message ? 'not JSON-RPC' : 'not JSON', detail: start(), status: 'bad frame' };
  }
}

function carriageOf(event: DeckEvent): Carriage | undefined {
  if (event.type === 'http') return { exchange: event };
  return event.type === 'http-failed' ? { exchange: event.exchange } : undefined;
}

export function trafficRow(entry: Entry, first: ReadPart, answer?: ReadPart): TrafficRow {
  const { record } = first;
  const { label, detail, status } = describe(entry, first, answer);
  const isWire = record.from === 'client' || record.from === 'server';
  return {
    index: entry.index,
    time: record.time,
    from: record.from,
    label: escapeControls(label),
    detail: escapeControls(truncate(detail, DETAIL_LENGTH)),
    status,
    trouble: record.from === 'deck' ? isTrouble(record.event) : TROUBLE.has(status),
    mark:
      (record.from === 'deck' ? undefined : record.mark) ??
      (answer?.record.from === 'deck' ? undefined : answer?.record.mark),
    changedRun:
      record.from === 'deck' &&
      record.event.type === 'swap' &&
      record.event.changes.some(({ kind }) => kind === 'tools')
        ? record.event.run
        : undefined,
    http: entry.http ?? (record.from === 'deck' ? carriageOf(record.event) : undefined),
    took: answer && answer.record.time - record.time,
    size: isWire ? sizeOf(first) + (answer ? sizeOf(answer) : 0) : undefined,
  };
}

export const MARK_WORDS: Record<Mark, string> = {
  sent: 'sent by MCP Deck',
  altered: 'altered by MCP Deck',
  withheld: 'not passed on',
  private: 'between MCP Deck and the server',
};
