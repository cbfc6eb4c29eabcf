import { listKindOf } from '../../../shared/inventory/lists';
import { failureOf, isHandshake, messagesIn, type Peer } from '../../../shared/protocol/messages';
import { noOpenRequests, takeAnswered } from '../../../shared/protocol/pairing';
import type { Gap } from '../../../shared/session/journal';

/** Errors and events can flood too, so what is kept past the limit has limits of its own. */
const FURTHER_SHARE = 0.1;
const MIN_EVENT_BYTES = 2 ** 16;

/** Decides what a session still keeps once it is too large. */
export class SessionLimit {
  keeps: 'everything' | Gap['keeps'] = 'everything';
  readonly #open = noOpenRequests<true>();
  #passed?: Pick<Gap, 'limit' | 'crowded'>;
  #eventsEnd = Infinity;

  /** The event that marks the gap, if `bytes` is the first size past a limit. `crowded`: that of all recordings. */
  advance(bytes: number, ownLimit: number, crowded = false): Gap | undefined {
    if (bytes >= ownLimit) this.#passed ??= { limit: ownLimit };
    if (crowded) this.#passed ??= { limit: bytes, crowded };
    if (!this.#passed) return undefined;
    const further = this.#passed.limit * FURTHER_SHARE;
    const keeps =
      bytes < this.#passed.limit + further ? 'essentials' : bytes < this.#eventsEnd ? 'events' : 'nothing';
    if (keeps === this.keeps) return undefined;
    this.keeps = keeps;
    if (keeps === 'events') this.#eventsEnd = bytes + Math.max(further, MIN_EVENT_BYTES);
    return { type: 'gap', ...this.#passed, keeps };
  }

  admits(from: Peer, frame: unknown): boolean {
    if (this.keeps !== 'essentials') return this.keeps === 'everything';
    return messagesIn(frame).some((message) => {
      if (message.kind === 'response') {
        return takeAnswered(this.#open, from, message.id) !== undefined || failureOf(message) !== undefined;
      }
      if (message.kind !== 'request' || !(isHandshake(message.method) || listKindOf(message.method)))
        return false;
      this.#open[from].set(message.id, true);
      return true;
    });
  }
}
