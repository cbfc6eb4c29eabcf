import { messagesIn, type Message } from '../protocol/messages';
import { cancelledId, noOpenRequests, takeAnswered } from '../protocol/pairing';
import type { Exchange } from './http';
import type { DeckEvent, JournalRecord, Place } from './journal';

export interface Part extends Place {
  /** The message's position in its batch. */
  member: number;
}

/** One row of traffic: a request with its answer, or anything else by itself. */
export interface Entry {
  index: number;
  first: Part;
  answer?: Part;
  /** Why a request has no answer. */
  unanswered?: 'waiting' | 'cancelled' | 'lost';
  http?: Carriage;
}

/** How a message travelled over HTTP. It is filled in when the server has answered the POST. */
export interface Carriage {
  exchange?: Exchange;
}

const carriageKey = ({ id, purpose }: Pick<Exchange, 'id' | 'purpose'>) => JSON.stringify([purpose, id]);

function carriageKeyOf(message: Message): string {
  const id = message.kind === 'request' ? message.id : undefined;
  return carriageKey({ id, purpose: 'method' in message ? message.method : 'answer' });
}

const UNANSWERED = [undefined, 'waiting', 'cancelled', 'lost'] as const;
const [ANSWERED, WAITING, CANCELLED, LOST] = [0, 1, 2, 3];
/** Per row: offset, length and member of each part, then the state. */
const STRIDE = 7;
const [ANSWER_FIELD, STATE_FIELD] = [3, 6];

/** After a mere exit the tap may still answer, so requests stay open until one of these. */
function startsAfresh(event: DeckEvent): boolean {
  return event.type === 'spawn' ? !event.standby : ['connect', 'gap', 'end'].includes(event.type);
}

/** Pairs a session's records into rows. It holds only numbers and HTTP heads; the text stays in the journal. */
export class Timeline {
  #rows = new Float64Array(STRIDE * 1024);
  #open = noOpenRequests<number>();
  #private = noOpenRequests<number>();
  readonly #carriages = new Map<number, Carriage>();
  /** The rows whose POST is still out. Unset while the run is a process. */
  #posted?: Map<string, number[]>;
  #matches: number[] = [];
  #matched = new Set<number>();
  #matchesSorted = true;
  total = 0;

  /** With a filter, a row is shown if either of its parts matched. */
  constructor(readonly isFiltered: boolean) {}

  get shown(): number {
    return this.isFiltered ? this.#matches.length : this.total;
  }

  add(record: JournalRecord, place: Place, isMatch: boolean): void {
    const { from } = record;
    if (from === 'deck' && startsAfresh(record.event)) this.#loseOpenRequests();
    if (from === 'deck' && this.#foldsAway(record.event, isMatch)) return;
    if (from === 'deck' || from === 'stderr' || record.text !== undefined || record.mark === 'withheld') {
      this.#mark(this.#append(place, 0), isMatch);
      return;
    }
    const open = record.mark === 'private' ? this.#private : this.#open;
    messagesIn(record.message).forEach((message, member) => {
      const asked = message.kind === 'response' ? takeAnswered(open, from, message.id) : undefined;
      const row = asked?.request ?? this.#append(place, member);
      if (asked) this.#rows.set([place.offset, place.length, member, ANSWERED], row * STRIDE + ANSWER_FIELD);
      if (message.kind === 'request') {
        if (open === this.#open) this.#setState(open[from].get(message.id), LOST);
        open[from].set(message.id, row);
        this.#setState(row, WAITING);
      }
      if (from === 'client' && this.#posted) this.#expectExchange(this.#posted, carriageKeyOf(message), row);
      // A cancelled request stays open, because a late answer is legal.
      const cancelled = message.kind === 'notification' ? cancelledId(message) : undefined;
      if (cancelled !== undefined) this.#setState(open[from].get(cancelled), CANCELLED);
      this.#mark(row, isMatch);
    });
  }

  slice(start: number, count: number): Entry[] {
    if (!this.#matchesSorted) this.#matches.sort((a, b) => a - b);
    this.#matchesSorted = true;
    const length = Math.max(0, Math.min(count, this.shown - start));
    return Array.from({ length }, (_, at) => this.entry(this.#matches[start + at] ?? start + at));
  }

  entry(index: number): Entry {
    const field = (at: number) => this.#rows[index * STRIDE + at] ?? 0;
    const part = (at: number) => ({ offset: field(at), length: field(at + 1), member: field(at + 2) });
    const answer = part(ANSWER_FIELD);
    return {
      index,
      first: part(0),
      answer: answer.length ? answer : undefined,
      unanswered: UNANSWERED[field(STATE_FIELD)],
      http: this.#carriages.get(index),
    };
  }

  #expectExchange(posted: Map<string, number[]>, key: string, row: number): void {
    this.#carriages.set(row, {});
    if (!posted.get(key)?.push(row)) posted.set(key, [row]);
  }

  /** An exchange belongs to the row of the message that it carried. A routine one gets no row of its own. */
  #foldsAway(event: DeckEvent, isMatch: boolean): boolean {
    if (event.type === 'connect') this.#posted = new Map();
    if (event.type === 'spawn') this.#posted = undefined;
    if (event.type !== 'http') return false;
    const key = carriageKey(event);
    const rows = this.#posted?.get(key) ?? [];
    const [row = -1] = rows;
    const carriage = this.#carriages.get(row);
    if (carriage) carriage.exchange = event;
    if (carriage && event.routine) this.#mark(row, isMatch);
    // After a redirect, or a request's refusal, the same message may be sent again.
    const { status = 0 } = event;
    if (status < 300 || (status >= 400 && event.id === undefined)) rows.shift();
    if (rows.length === 0) this.#posted?.delete(key);
    return event.routine === true;
  }

  #append({ offset, length }: Place, member: number): number {
    if ((this.total + 1) * STRIDE > this.#rows.length) {
      const grown = new Float64Array(this.#rows.length * 2);
      grown.set(this.#rows);
      this.#rows = grown;
    }
    this.#rows.set([offset, length, member], this.total * STRIDE);
    return this.total++;
  }

  #mark(row: number, isMatch: boolean): void {
    if (!this.isFiltered || !isMatch || this.#matched.has(row)) return;
    this.#matchesSorted &&= row > (this.#matches.at(-1) ?? -1);
    this.#matched.add(row);
    this.#matches.push(row);
  }

  #setState(row: number | undefined, state: number): void {
    if (row !== undefined) this.#rows[row * STRIDE + STATE_FIELD] = state;
  }

  #loseOpenRequests(): void {
    for (const row of [
      ...this.#open.client.values(),
      ...this.#open.server.values(),
      ...this.#private.client.values(),
    ]) {
      if (this.entry(row).unanswered === 'waiting') this.#setState(row, LOST);
    }
    this.#open = noOpenRequests();
  }
}
