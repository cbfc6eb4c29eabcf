import { createHash } from 'node:crypto';
import { DeckError } from '../../../shared/common/errors';
import { tryParseExact } from '../../../shared/common/exact-json';
import { truncate } from '../../../shared/common/format';
import { asObject, type JsonObject } from '../../../shared/common/json';
import { plainLine } from '../../../shared/common/terminal-text';
import type { CallEnding, CallFacts } from '../../../shared/compare/calls';
import type { RecordedRequest } from '../../../shared/compare/replay-plan';
import { comparable, muteText, withoutMuted } from '../../../shared/compare/results';
import { listKindOf } from '../../../shared/inventory/lists';
import { MASK } from '../../../shared/masking/names';
import {
  failureOf,
  isHandshake,
  isStream,
  labelOf,
  messagesIn,
  type Request,
  type Response,
} from '../../../shared/protocol/messages';
import { noOpenRequests, takeAnswered } from '../../../shared/protocol/pairing';
import { parseRecord, rawMessage, type Part, type Place } from '../../../shared/session/journal';
import { messageOfPart } from '../../../shared/session/parts';
import { detailOf } from '../../../shared/traffic/describe';
import { JournalTail, readPart } from '../sessions/journal-reader';

const STDERR_LINES = 5000;
/** Shorter text is its own fingerprint, which spares hashing most calls. */
const SHORT_TEXT = 120;

/** A stretch of a recording: all of it, or one of its runs. */
export interface Recording {
  file: string;
  run?: number;
}

export interface RecordedCall extends CallFacts {
  method: string;
  request: Part;
  response?: Part;
  /** How many values of its arguments and its answer are masked, and so equal to any other that is. */
  masked: number;
}

export interface RecordedCalls {
  file: string;
  /** The paths that were left out of each answer. */
  muted: string[];
  /** Only those whose arguments were recorded. */
  calls: RecordedCall[];
  lacksPayloads?: true;
  stderr: string[];
  handshake: JsonObject;
}

const fingerprint = (text: string) =>
  text.length <= SHORT_TEXT ? text : createHash('sha256').update(text).digest('base64');

const countMasked = (text: string) => text.split(MASK).length - 1;

const answerOf = ({ result, error }: Response): JsonObject => (error ? { error } : result);

function outcomeOf(response: Response): CallEnding {
  return response.error ? 'error' : failureOf(response) === undefined ? 'ok' : 'tool error';
}

/** Lists are the inventory's business, and the rest is the upkeep of the connection. */
const isCall = (method: string) =>
  !isHandshake(method) &&
  !isStream(method) &&
  !listKindOf(method) &&
  !/^(ping|logging\/setLevel)$/.test(method);

const partAt = ({ offset, length }: Place, member: number): Part => ({ offset, length, member });

/** One literal with every field, which is much quicker to make and to change than a spread. */
function unanswered(message: Request, request: Part): RecordedCall {
  const { method, params } = message;
  const asked = method === 'tools/call' && !params.arguments ? { ...params, arguments: {} } : params;
  const text = JSON.stringify([method, comparable(asked)]);
  return {
    method,
    key: fingerprint(text),
    label: labelOf(message),
    detail: truncate(detailOf(message, undefined), 200),
    outcome: 'no answer',
    took: undefined,
    answer: '',
    request,
    response: undefined,
    masked: countMasked(text),
  };
}

/** The client's calls, in order. Payloads stay in the journal. */
export async function readCalls({ file, run }: Recording, muted: string[] = []): Promise<RecordedCalls> {
  const found: RecordedCalls = { file, muted, calls: [], stderr: [], handshake: {} };
  const open = noOpenRequests<{
    call?: RecordedCall;
    sentAt: number;
    params: JsonObject;
    isHandshake: boolean;
  }>();

  await new JournalTail(file, (line, place) => {
    const record = parseRecord(line);
    if (record.from === 'deck' || record.mark === 'withheld') return;
    const { from, time, mark, partial } = record;
    const isInRange = run === undefined || record.run === run;
    if (from === 'stderr') {
      if (isInRange && found.stderr.length < STDERR_LINES)
        found.stderr.push(muteText(plainLine(record.text ?? '')));
      return;
    }

    messagesIn(record.message).forEach((message, member) => {
      if (message.kind === 'request' && from === 'client' && isInRange) {
        const { id, method, params } = message;
        const isOwnCall = isCall(method) && !mark;
        if (isOwnCall && partial) found.lacksPayloads = true;
        const call = isOwnCall && !partial ? unanswered(message, partAt(place, member)) : undefined;
        if (call) found.calls.push(call);
        open.client.set(id, { call, sentAt: time, params, isHandshake: isHandshake(method) });
      } else if (message.kind === 'response' && from === 'server') {
        const { call, sentAt = 0, params, isHandshake } = takeAnswered(open, from, message.id)?.request ?? {};
        if (call) {
          if (partial) found.lacksPayloads = true;
          call.outcome = outcomeOf(message);
          call.took = record.untimed ? undefined : time - sentAt;
          const answer = JSON.stringify(
            comparable(answerOf(message), muted),
            muted.length > 0 ? withoutMuted : undefined,
          );
          call.answer = fingerprint(answer);
          call.masked += countMasked(answer);
          call.response = partAt(place, member);
        }
        if (isHandshake && !message.error && (!mark || !found.handshake.server))
          found.handshake = { client: params, server: message.result };
      }
    });
  }).catchUp();
  return found;
}

/** A call's answer, as it is compared. */
export function comparedAnswer({ file, muted }: RecordedCalls, call?: RecordedCall): unknown {
  const message = call?.response && messageOfPart(readPart(file, call.response));
  return message?.kind === 'response' ? comparable(answerOf(message), muted) : undefined;
}

/** With `exactly`, a 64-bit id in its arguments is a bigint, fit to be sent again. */
export function requestOf(
  file: string,
  { request, method, label, detail }: RecordedCall,
  exactly = false,
): RecordedRequest {
  const { line, record, member } = readPart(file, request);
  const frame = exactly ? tryParseExact(rawMessage(line)) : asObject(record).message;
  return { method, label, detail, params: asObject(asObject([frame].flat()[member]).params) };
}

export function requestsToReplay({ file, calls, lacksPayloads }: RecordedCalls): RecordedRequest[] {
  if (lacksPayloads)
    throw new DeckError(
      'no-payloads',
      'That session lacks the payloads of its calls, so it cannot be replayed',
    );
  return calls.map((call) => requestOf(file, call, true));
}
