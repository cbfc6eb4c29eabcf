import { asObject, type JsonObject } from '../common/json';
import {
  arrayOf,
  boolean,
  integer,
  is,
  number,
  object,
  oneOf,
  string,
  tagged,
  type Mismatch,
  type Shape,
} from '../common/shape';
import type { Era } from '../protocol/messages';
import { LIST_KINDS, LISTS } from './lists';

// What the SDK clients demand of a server's messages. The items of the four lists have rules of their own.

const anyObject = object();
const id = is('a string or an integer', (value) => typeof value === 'string' || Number.isSafeInteger(value));
const withMeta = object({ '_meta?': anyObject });
const noOther: Shape = () => ({ path: '', problem: 'a key that this kind of message may not have' });
const jsonrpc = oneOf('2.0');

const CALL = object({ jsonrpc, 'id?': id, method: string, 'params?': withMeta }, noOther);
const SUCCESS = object({ jsonrpc, id, result: withMeta }, noOther);
const FAILURE = object({ jsonrpc, 'id?': id, error: object({ code: integer, message: string }) }, noOther);

const base64: Shape = (value) => {
  if (typeof value !== 'string') return string(value);
  const packed = value.replace(/[ \t\n\f\r]/g, '');
  const digits = packed.length % 4 === 0 ? packed.replace(/==?$/, '') : packed;
  if (digits.length % 4 !== 1 && !/[^A-Za-z\d+/]/.test(digits)) return undefined;
  return {
    path: '',
    problem: `${value.startsWith('data:') ? 'a data: URL' : 'other text'} where base64 belongs`,
  };
};

const role = oneOf('user', 'assistant');
const named = {
  name: string,
  'title?': string,
  'description?': string,
  'icons?': arrayOf(
    object({ src: string, 'mimeType?': string, 'sizes?': arrayOf(string), 'theme?': oneOf('light', 'dark') }),
  ),
};
const annotated = {
  'annotations?': object({
    'audience?': arrayOf(role),
    'priority?': is('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1),
    'lastModified?': is(
      'a time with its zone',
      (value) => typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(value),
    ),
  }),
  '_meta?': anyObject,
};

const located = { uri: string, 'mimeType?': string, '_meta?': anyObject };
const textContents = object({ ...located, text: string });
const blobContents = object({ ...located, blob: base64 });
const contents: Shape = (value) => {
  const asText = textContents(value);
  return asText && 'blob' in asObject(value) ? blobContents(value) : asText;
};

const media = object({ data: base64, mimeType: string, ...annotated });
const block = tagged({
  text: object({ text: string, ...annotated }),
  image: media,
  audio: media,
  resource_link: object({ ...named, ...located, 'size?': number, ...annotated }),
  resource: object({ resource: contents, ...annotated }),
});

const changing = object({ 'listChanged?': boolean });
const greeting = {
  capabilities: object({
    'tools?': changing,
    'prompts?': changing,
    'resources?': object({ 'listChanged?': boolean, 'subscribe?': boolean }),
    'logging?': anyObject,
    'completions?': anyObject,
    'experimental?': object({}, anyObject),
  }),
  'instructions?': string,
};

function resultShapes(era: Era): Map<string, Shape> {
  const isModern = era === 'modern';
  const cached: Record<string, Shape> = isModern
    ? {
        ttlMs: is('a whole number from 0', (value) => Number.isSafeInteger(value) && Number(value) >= 0),
        cacheScope: oneOf('public', 'private'),
      }
    : {};
  const called: Record<string, Shape> = isModern
    ? { content: arrayOf(block) }
    : { 'content?': arrayOf(block), 'structuredContent?': anyObject };
  const page = object({ 'nextCursor?': string, ...cached });
  const serverInfo = object({ ...named, version: string, 'websiteUrl?': string });
  return new Map([
    ['initialize', object({ protocolVersion: string, serverInfo, ...greeting })],
    ['server/discover', object({ supportedVersions: arrayOf(string), ...greeting })],
    ['tools/call', object({ ...called, 'isError?': boolean })],
    ['resources/read', object({ contents: arrayOf(contents), ...cached })],
    ['prompts/get', object({ 'description?': string, messages: arrayOf(object({ role, content: block })) })],
    [
      'completion/complete',
      object({ completion: object({ values: arrayOf(string), 'total?': integer, 'hasMore?': boolean }) }),
    ],
    ...LIST_KINDS.map((kind) => [LISTS[kind].method, page] as const),
  ]);
}

const RESULTS = { legacy: resultShapes('legacy'), modern: resultShapes('modern') };

const level = oneOf('debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency');
const NOTIFICATIONS = new Map([
  [
    'notifications/progress',
    object({ params: object({ progressToken: id, progress: number, 'total?': number, 'message?': string }) }),
  ],
  [
    'notifications/message',
    object({
      params: object({ level, 'logger?': string, data: is('a value', (value) => value !== undefined) }),
    }),
  ],
  ['notifications/resources/updated', object({ params: object({ uri: string }) })],
]);

/** A message with such a fault is dropped unread, so its request seems to go unanswered. */
export function envelopeMismatch(message: JsonObject): Mismatch | undefined {
  if ('method' in message) return CALL(message);
  if (!('error' in message)) return SUCCESS(message);
  if (!('result' in message)) return FAILURE(message);
  return {
    path: message.error === null ? '.error' : '.result',
    problem: 'an answer has a result or an error, never both',
  };
}

export function resultMismatch(method: string, result: JsonObject, era: Era): Mismatch | undefined {
  return RESULTS[era].get(method)?.(result);
}

export function notificationMismatch(method: string, message: JsonObject): Mismatch | undefined {
  return NOTIFICATIONS.get(method)?.(message);
}
