import { connect } from 'node:net';
import fc from 'fast-check';

const { constantFrom: oneOf } = fc;

export const PROTOTYPE_NAMES = ['__proto__', 'prototype', ...Object.getOwnPropertyNames(Object.prototype)];

/** None of them is a program, a host or a path outside the scratch home. */
const TEXTS = [...PROTOTYPE_NAMES, '', ' ', 'x', 'a\0b', '\ud800', '%', '(', '[', '{}', 'x'.repeat(70_000)];
/** None of them is a port but 0, which is any free one. */
const NUMBERS = [0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, 1e308];

export const oddValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    oneOf(null, true, false, ...NUMBERS, ...TEXTS),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(oneOf(...PROTOTYPE_NAMES, 'length', 'then'), tie('value'), { maxKeys: 3 }),
  ),
})).value;

/** Values of a zod schema's own shape, so that they get past the check and into the code behind it. */
export function shapedLike(schema, texts) {
  const { def } = schema._zod;
  const like = (part) => shapedLike(part, texts);
  const text = fc.oneof(oneOf(...TEXTS), oneOf(...texts));
  const shapes = {
    string: () => text,
    number: () => oneOf(...NUMBERS),
    boolean: () => fc.boolean(),
    enum: () => oneOf(...Object.values(def.entries)),
    literal: () => oneOf(...def.values),
    array: () => fc.array(like(def.element), { maxLength: 3 }),
    tuple: () => fc.tuple(...def.items.map(like)),
    union: () => fc.oneof(...def.options.map(like)),
    record: () => fc.dictionary(text, like(def.valueType), { maxKeys: 2 }),
    object: () =>
      fc.record(Object.fromEntries(Object.entries(def.shape).map(([key, part]) => [key, like(part)]))),
  };
  return def.innerType ? like(def.innerType) : (shapes[def.type]?.() ?? oddValue);
}

export const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);

/** Texts that are no RPC packet, or one with a field of the wrong kind. */
export const badPacket = fc.oneof(
  fc.string({ unit: 'binary' }),
  oddValue.map((value) => JSON.stringify(value)),
  fc
    .record(
      {
        t: oneOf('q', 'q', 's', 7),
        m: fc.oneof(oneOf('call', ...PROTOTYPE_NAMES), oddValue),
        i: oddValue,
        a: fc.oneof(oddValue, fc.tuple(oneOf(...PROTOTYPE_NAMES), oddValue)),
        e: oddValue,
        o: oddValue,
      },
      { requiredKeys: ['t'] },
    )
    .map((packet) => JSON.stringify(packet)),
  oneOf(
    '{"t":"q","i":"1","m":{"toString":0}}',
    `{"t":"q","m":"call","a":["state",[]],"i":${nested(100_000)}}`,
    `{"t":"q","i":"1","m":${nested(100_000)}}`,
    `{"t":"q","i":"1","m":"call","a":[${nested(100_000)},[]]}`,
  ),
);

const PATHS = [
  ...['/', '//', '*', '/%', '/%00', '/%c0%af', '/%ed%a0%80', '/../cli.cjs', '/%2e%2e/cli.cjs', '/\\', '/?%'],
  ...['/assets', '/assets/', '/enter/', '/\xff', 'http://[', `/${'a'.repeat(20_000)}`],
  ...PROTOTYPE_NAMES.map((name) => `/${name}`),
];
const HEADERS = {
  Range: ['bytes=50-10', 'bytes=-1', 'bytes=0--5', 'bytes=1e99-', 'bytes=0-0,5-1', 'lines=1', ''],
  'If-None-Match': ['*', 'W/"'],
  Accept: ['application/json, text/event-stream', '\xff'],
  'Accept-Encoding': ['gzip, br', ';q='],
  'Content-Type': ['application/json', 'application/json; charset=\xff'],
  'Content-Length': ['-1', '5', '99999999999999999999'],
  'Content-Encoding': ['gzip'],
  'Transfer-Encoding': ['chunked', 'gzip'],
  Expect: ['100-continue', 'more'],
  Origin: ['null', 'http://[', ''],
  Host: ['', '[', 'localhost:99999'],
  Connection: ['Upgrade', 'keep-alive'],
  Upgrade: ['websocket', 'h2c'],
  'Sec-WebSocket-Key': ['', 'short'],
  'Sec-WebSocket-Version': ['0', '8'],
  'Sec-WebSocket-Protocol': [',', 'a,a', '\xff'.repeat(48)],
  'Sec-WebSocket-Extensions': ['permessage-deflate; =', '__proto__; constructor'],
  'Mcp-Session-Id': ['', '__proto__'],
  'Mcp-Protocol-Version': ['', '2026-07-28'],
  'Last-Event-ID': ['-1'],
};

export const requestText = (method, path, headers, body = '') =>
  [
    `${method} ${path} HTTP/1.1`,
    ...Object.entries(headers).map((header) => header.join(': ')),
    '',
    body,
  ].join('\r\n');

/** Requests that start from `headers` and `paths`, which are right, and go wrong in a few places. */
export function badRequest({ headers, paths, body = fc.constant('') }) {
  const header = oneOf(...Object.entries(HEADERS).flatMap(([name, all]) => all.map((one) => [name, one])));
  return fc
    .tuple(
      fc.oneof(oneOf('GET', 'POST'), oneOf('HEAD', 'DELETE', 'OPTIONS', 'CONNECT', 'TRACE', 'PRI', 'get')),
      fc.oneof({ arbitrary: oneOf(...paths), weight: 3 }, { arbitrary: oneOf(...PATHS), weight: 1 }),
      fc.array(header, { maxLength: 3 }),
      body.map((text) => Buffer.from(text).toString('latin1')),
    )
    .map(([method, path, wrong, text]) => {
      const all = { ...headers, 'Content-Length': text.length, ...Object.fromEntries(wrong) };
      return Buffer.from(requestText(method, path, all, text), 'latin1');
    });
}

/** Bytes with a way to send them: whole, or cut short, and ending in order or with a reset. */
export const delivered = (bytes) =>
  fc.record({
    bytes: fc
      .tuple(bytes, oneOf(1, 1, 1, 0.9, 0.5))
      .map(([all, share]) => all.subarray(0, Math.ceil(all.length * share))),
    ending: oneOf('end', 'end', 'reset', 'reset at the answer'),
  });

/** Resolves to what came back, once the connection is closed. */
export function deliver(address, { bytes, ending = 'end' }) {
  const socket = connect(address).on('error', () => {});
  const reset = () => (address.path ? socket.destroy() : socket.resetAndDestroy());
  let answer = '';
  socket.on('data', (chunk) => {
    answer += chunk.toString('latin1');
    if (ending === 'reset at the answer') reset();
  });
  // What was cut short gets no answer, and a stream has no end.
  socket.setTimeout(ending === 'reset at the answer' ? 20 : 0, reset);
  socket.write(bytes, () => {
    if (ending === 'end') socket.end();
    if (ending === 'reset') reset();
  });
  return new Promise((resolve) => socket.on('close', () => resolve(answer)));
}
