import { asObject, tryParseJson } from '../common/json';
import { asRequestId, messagesIn, type Message, type Peer, type RequestId } from '../protocol/messages';
import { cancelledId, noOpenRequests, takeAnswered } from '../protocol/pairing';

const FROM_CLIENT =
  /^(initialize$|(server|tools|prompts|resources|completion|logging|subscriptions)\/|notifications\/(initialized|roots\/))/;
const FROM_SERVER =
  /^((sampling|elicitation|roots)\/|notifications\/(message|(tools|prompts|resources|subscriptions|elicitation)\/))/;
const CLIENT_RESULTS = ['roots', 'model', 'action'];
const SERVER_RESULTS = ['capabilities', 'tools', 'resources', 'prompts', 'contents', 'messages', 'content'];

export const otherPeer = (peer: Peer): Peer => (peer === 'client' ? 'server' : 'client');

export const messagesOfText = (text: string): Message[] =>
  /^\s*[{[]/.test(text) ? messagesIn(tryParseJson(text)).filter(({ kind }) => kind !== 'invalid') : [];

/** The sender, if the message alone gives it away. */
function evidentSender(message: Message): Peer | undefined {
  if ('method' in message)
    return FROM_CLIENT.test(message.method)
      ? 'client'
      : FROM_SERVER.test(message.method)
        ? 'server'
        : undefined;
  const has = (key: string) => message.kind === 'response' && key in message.result;
  return CLIENT_RESULTS.some(has) ? 'client' : SERVER_RESULTS.some(has) ? 'server' : undefined;
}

/** Above 0 if these lines of one direction look like a client's, below if like a server's. */
export function clientLeaning(lines: string[]): number {
  return lines.flatMap(messagesOfText).reduce((sum, message) => {
    const sender = evidentSender(message);
    // Most requests are the client's, and most answers the server's.
    const guess = message.kind === 'request' ? 0.1 : message.kind === 'response' ? -0.1 : 0;
    return sum + (sender === undefined ? guess : sender === 'client' ? 1 : -1);
  }, 0);
}

/** Follows who has asked what, to tell who sent a message that either side may send. */
export class DirectionGuesser {
  /** Each request with its place in the order of all. */
  open = noOpenRequests<number>();
  isGreeted = false;
  #requests = 0;
  #lastClientId = -Infinity;
  #serverToken?: RequestId;

  senderOf(message: Message): Peer {
    const evident = evidentSender(message);
    if (message.kind === 'response') {
      const [ofClient = 0, ofServer = 0] = [this.open.client, this.open.server].map((open) =>
        open.get(message.id ?? NaN),
      );
      const byOrder = ofServer > ofClient ? 'client' : 'server';
      return ofClient > 0 === ofServer > 0 ? (evident ?? byOrder) : byOrder;
    }
    if (evident || message.kind === 'invalid') return evident ?? 'server';
    // Each side counts up, so an id that the client is past is the server's.
    if (message.kind === 'request')
      return typeof message.id === 'number' && message.id <= this.#lastClientId ? 'server' : 'client';
    const cancelled = cancelledId(message);
    if (cancelled !== undefined)
      return this.open.server.has(cancelled) && !this.open.client.has(cancelled) ? 'server' : 'client';
    const { progressToken } = message.params;
    return progressToken !== undefined && progressToken === this.#serverToken && this.open.server.size > 0
      ? 'client'
      : 'server';
  }

  follow(from: Peer, messages: Message[]): void {
    for (const message of messages) {
      if (message.kind === 'response') takeAnswered(this.open, from, message.id);
      if (message.kind === 'notification') this.open[from].delete(cancelledId(message) ?? NaN);
      if (message.kind !== 'request') continue;
      if (message.method === 'initialize') {
        this.open = noOpenRequests();
        this.isGreeted = true;
      }
      this.open[from].set(message.id, ++this.#requests);
      if (from === 'server') this.#serverToken = asRequestId(asObject(message.params._meta).progressToken);
      else if (typeof message.id === 'number') this.#lastClientId = message.id;
    }
  }
}
