import { DeckError } from '../../common/errors';
import { asObject, tryParseJson } from '../../common/json';
import type { Message, Peer, RequestId } from '../../protocol/messages';
import { clientLeaning, DirectionGuesser, messagesOfText, otherPeer } from '../directions';
import { isBlank, unreadable, type Entry, type ImportFormat, type Input } from '../format';
import { elementsOf, firstElement } from '../json-text';

function* parsed({ lines }: Input) {
  for (const { text, notUtf8 } of lines)
    if (!isBlank(text)) yield { text, flags: { notUtf8 }, messages: messagesOfText(text) };
}

function* read(input: Input): Iterable<Entry> {
  const guesser = new DirectionGuesser();
  for (const { text, flags, messages } of parsed(input)) {
    const from = messages[0] && guesser.senderOf(messages[0]);
    if (from) guesser.follow(from, messages);
    yield from ? { from, text, flags } : unreadable(text);
  }
}

/** Which of the two next lines came first. An answer follows its request as soon as it can. */
function nextSender(
  guesser: DirectionGuesser,
  cancelled: Set<unknown>,
  client?: Message,
  server?: Message,
): Peer {
  const wasAsked = (from: Peer, id: RequestId) =>
    [id, String(id), Number(id)].some((key) => guesser.open[otherPeer(from)].has(key));
  const isEarly = (from: Peer, message: Message) =>
    message.kind === 'response' && message.id !== undefined && !wasAsked(from, message.id);
  if (!server) return 'server';
  if (!client) return 'client';
  if (client.kind === 'response') return isEarly('client', client) ? 'server' : 'client';
  if (client.kind === 'request' && client.method === 'initialize' && guesser.isGreeted) {
    const isNextGreeting = server.kind === 'response' && 'protocolVersion' in server.result;
    return isNextGreeting && isEarly('server', server) ? 'client' : 'server';
  }
  if (server.kind === 'response')
    return isEarly('server', server) && !cancelled.has(server.id) ? 'client' : 'server';
  return guesser.open.client.size > 0 ? 'server' : 'client';
}

function* readPair(first: Input, second: Input): Iterable<Entry> {
  const a = clientLeaning(first.sample);
  const b = clientLeaning(second.sample);
  if (a * b > 0 || a === b)
    throw new DeckError('same-direction', 'The two files are not the two directions of one connection');
  const streams = { client: parsed(a > b ? first : second), server: parsed(a > b ? second : first) };
  const next = { client: streams.client.next().value, server: streams.server.next().value };
  const guesser = new DirectionGuesser();
  const cancelled = new Set<unknown>();
  for (;;) {
    const { client, server } = next;
    const from = !client
      ? 'server'
      : !server
        ? 'client'
        : nextSender(guesser, cancelled, client.messages[0], server.messages[0]);
    const line = next[from];
    if (!line) return;
    const [message] = line.messages;
    if (from === 'client' && message?.kind === 'notification') cancelled.add(message.params.requestId);
    if (from === 'client' && message?.kind === 'request' && message.method === 'initialize')
      cancelled.clear();
    guesser.follow(from, line.messages);
    yield { from, text: line.text, flags: line.flags };
    next[from] = streams[from].next().value;
  }
}

export const JSON_RPC: ImportFormat = {
  id: 'jsonrpc',
  label: 'plain JSON-RPC lines',
  times: 'none',
  score: (sample) => sample.filter((line) => messagesOfText(line).length > 0).length,
  read,
  readPair,
};

function* linesOfArray({ lines }: Input) {
  for (const text of elementsOf(lines)) yield { text: text.trim() };
}

export const JSON_RPC_ARRAY: ImportFormat = {
  id: 'jsonrpc-array',
  label: 'an array of JSON-RPC messages',
  times: 'none',
  score(sample) {
    const isBatch = sample.length > 1 && tryParseJson(sample[0] ?? '') !== undefined;
    return !isBatch && 'jsonrpc' in asObject(firstElement(sample)) ? Infinity : 0;
  },
  read: (input) => read({ ...input, lines: linesOfArray(input) }),
};
