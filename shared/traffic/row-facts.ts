import { DECK_CLIENT, identifyClient, type ClientIdentity } from '../clients/identity';
import type { JournalHeader, JournalRecord, Part } from '../session/journal';
import { FIELD } from './rows';
import type { Timeline } from './timeline';
import type { RowKind, RowStatus } from './traits';

/** What is known of a row without reading its text. One object is moved from row to row, as there may be millions. */
export class RowFacts {
  row = 0;
  /** Set to look at one line of the row instead of all of it. */
  line?: { from: JournalRecord['from']; isAnswer: boolean; size: number };
  #client?: ClientIdentity;

  constructor(
    readonly timeline: Timeline,
    readonly header: Pick<JournalHeader, 'name' | 'control'>,
    /** A supervisor that was killed left no event to close its open requests. */
    public isOver: boolean,
    public now = Date.now(),
  ) {}

  at(row: number): this {
    this.row = row;
    return this;
  }

  get server(): string {
    return this.header.name;
  }

  get client(): ClientIdentity {
    const info = this.header.control === 'launched' ? { name: DECK_CLIENT } : this.timeline.state.client;
    return info ? (this.#client ??= identifyClient(info)) : identifyClient(info);
  }

  get kind(): RowKind {
    return this.line?.isAnswer ? 'response' : this.timeline.kind(this.row);
  }

  get hasResponse(): boolean {
    return this.kind === 'response' || (!this.line && this.#number('answerLength') > 0);
  }

  get from(): JournalRecord['from'] {
    return this.line?.from ?? this.timeline.from(this.row);
  }

  get method(): string {
    return this.timeline.name(this.row, 'method');
  }

  get tool(): string {
    return this.timeline.name(this.row, 'tool');
  }

  get status(): RowStatus | undefined {
    const status = this.timeline.status(this.row);
    if (!this.isOver && !this.timeline.state.hasGivenUp) return status;
    return status === 'waiting' ? 'no answer' : status === 'listening' ? 'ok' : status;
  }

  get time(): number {
    return this.timeline.rows.time(this.row);
  }

  /** Absent until it is answered. */
  get took(): number | undefined {
    const took = this.#number('took');
    return took === 0 || this.status === 'waiting' ? undefined : took - 1;
  }

  get size(): number {
    return this.line?.size ?? this.#number('size') + this.answerSize;
  }

  get answerSize(): number {
    return this.#number('answerSize');
  }

  get first(): Part {
    return { offset: this.#number('offset'), length: this.#number('length'), member: this.#number('member') };
  }

  get answer(): Part | undefined {
    const length = this.#number('answerLength');
    return length === 0
      ? undefined
      : { offset: this.#number('answerOffset'), length, member: this.#number('answerMember') };
  }

  get parent(): number | undefined {
    return this.#link('parent');
  }

  get lastProgress(): number | undefined {
    return this.#link('lastProgress');
  }

  get children(): number {
    return this.#number('children');
  }

  #number(field: keyof typeof FIELD): number {
    return this.timeline.rows.get(this.row, FIELD[field]);
  }

  #link(field: 'parent' | 'lastProgress'): number | undefined {
    const stored = this.#number(field);
    return stored === 0 ? undefined : stored - 1;
  }
}
