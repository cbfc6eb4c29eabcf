import { isObject } from '../common/json';

type Check = (value: unknown) => boolean;
type Fields = Record<string, Check>;

const text: Check = (value) => typeof value === 'string';
const number: Check = (value) => typeof value === 'number';
const maybe =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const orNull =
  (check: Check): Check =>
  (value) =>
    value === null || check(value);
const oneOf =
  (...words: unknown[]): Check =>
  (value) =>
    words.includes(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const mapOf =
  (check: Check): Check =>
  (value) =>
    isObject(value) && Object.values(value).every(check);
const shape =
  (fields: Fields): Check =>
  (value) =>
    isObject(value) && Object.entries(fields).every(([name, check]) => check(value[name]));

const [someText, someNumber] = [maybe(text), maybe(number)];
const START = {
  run: number,
  command: text,
  args: listOf(text),
  cwd: text,
  envNames: listOf(text),
  commit: someText,
};
const EXCHANGE = {
  ...{ method: text, url: text, purpose: text, took: number, sent: mapOf(text), received: mapOf(text) },
  ...{ status: someNumber, body: someText, redirectedFrom: someText },
  error: maybe(shape({ code: text, message: text })),
};
const CHANGE = shape({
  kind: oneOf('tools', 'resources', 'resourceTemplates', 'prompts'),
  counts: maybe(mapOf(number)),
});

/** The fields that readers rely on. */
const EVENTS: Record<string, Fields> = {
  spawn: { ...START, pid: someNumber, stderr: someText, ptyProblem: someText },
  'spawn-error': { ...START, code: text, reason: text, detail: someText },
  exit: { run: number, code: orNull(number), signal: orNull(text) },
  stop: { run: number, why: oneOf('stop', 'restart', 'replaced', 'probe', 'failed') },
  build: { took: number, rewritten: maybe(listOf(text)) },
  swap: { run: number, took: number, changes: listOf(CHANGE), renegotiated: someText, unheard: someText },
  'restart-failed': { reason: text, cause: someText, location: someText, output: listOf(text) },
  unsaved: {
    run: number,
    why: oneOf('crashed', 'killed', 'terminated', 'lost-file'),
    code: orNull(number),
    signal: orNull(text),
    cause: someText,
    output: listOf(text),
  },
  'cut-short': { reason: text },
  signal: { signal: text },
  'unfinished-line': { from: oneOf('client', 'server', 'stderr'), bytes: number, start: text },
  'handshake-failed': { reason: text },
  backoff: { delay: number },
  'crash-loop': { crashes: number },
  gap: { limit: number },
  connect: { run: number, url: text, headerNames: listOf(text), caFile: someText, healthUrl: someText },
  http: EXCHANGE,
  'http-failed': { reason: text, exchange: shape(EXCHANGE) },
  'http-note': { note: oneOf('sse', 'expired', 'cancelled', 'not-a-message'), detail: someText },
  'health-check': { url: text, outcome: text, body: someText },
  disconnect: { reason: someText },
  imported: { source: text, client: someText, times: oneOf('exact', 'seconds', 'none') },
  run: { run: number },
  note: { text },
  unreadable: { text: someText },
};

const CHECKS = new Map(Object.entries(EVENTS).map(([type, fields]) => [type, shape(fields)]));

/** A journal may have been edited by hand, or come from someone else. */
export function isWellFormed(event: unknown): boolean {
  return isObject(event) && typeof event.type === 'string' && (CHECKS.get(event.type)?.(event) ?? true);
}
