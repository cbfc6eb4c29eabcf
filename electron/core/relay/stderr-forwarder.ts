import type { Writable } from 'node:stream';
import stripAnsi from 'strip-ansi';
import { unfinishedSequenceLength } from '../../../shared/common/terminal-text';
import { STDERR_BUFFER_BYTES } from '../os/exec-gate';
import { settlesWithin } from '../os/timing';
import type { RecordedStream } from '../sessions/recorder';

/** A burst can arrive all at once, before the promptest client has had a turn. */
export const MAX_QUEUED_BYTES = STDERR_BUFFER_BYTES;
/** Small enough to tell a slow client from one that does not read. */
const WRITE_BYTES = 2 ** 16;
/** A client that takes nothing for this long must not keep us from exiting. */
const STALLED_MS = 1000;

/**
 * Passes a server's stderr on to its client without ever waiting for it. When the client reads too
 * slowly the oldest output is dropped, since the last words matter most.
 */
export class StderrForwarder {
  /** Latin-1 maps bytes to characters one to one, so any encoding passes through unharmed. */
  readonly #queue: string[] = [];
  #queuedBytes = 0;
  #droppedBytes = 0;
  #writing?: Promise<void>;

  constructor(readonly output: Writable) {
    output.on('error', () => {});
  }

  /** One run's stderr. A terminal's CRs and colours do not belong in a client's log; a pipe's bytes stay as they are. */
  source(isTerminal: boolean): RecordedStream {
    let held = '';
    return {
      write: (chunk) => {
        const text = held + chunk.toString('latin1');
        const end = text.length - (isTerminal ? unfinishedSequenceLength(text) : 0);
        held = text.slice(end);
        this.#enqueue(isTerminal ? plain(text.slice(0, end)) : text);
      },
      end: () => this.#enqueue(held),
    };
  }

  /** Resolves once the client has taken everything, or has stopped taking it. */
  async finish(): Promise<void> {
    while (this.#writing && (await settlesWithin(this.#writing, STALLED_MS)));
  }

  #enqueue(text: string): void {
    if (text === '') return;
    const last = this.#queue.at(-1);
    if (last && last.length < WRITE_BYTES) this.#queue[this.#queue.length - 1] = last + text;
    else this.#queue.push(text);
    this.#queuedBytes += text.length;
    while (this.#queuedBytes > MAX_QUEUED_BYTES) this.#droppedBytes += this.#takeOldest().length;
    if (!this.#writing) this.#writeNext();
  }

  #takeOldest(): string {
    const text = this.#queue.shift() ?? '';
    this.#queuedBytes -= text.length;
    return text;
  }

  #writeNext(): void {
    this.#writing = undefined;
    if (this.#queue.length === 0) return;
    const note =
      this.#droppedBytes > 0
        ? `\n[mcpdeck: ${this.#droppedBytes} bytes of stderr were not read in time]\n`
        : '';
    const text = note + this.#takeOldest();
    this.#droppedBytes = 0;
    this.#writing = new Promise((resolve) => this.output.write(text, 'latin1', resolve)).then(() =>
      this.#writeNext(),
    );
  }
}

/** Read as Latin-1, the bytes of UTF-8 text include 0x9b and 0x9c, which would pass for control codes. */
function plain(text: string): string {
  const lines = text.replaceAll('\r\n', '\n');
  if (!lines.includes('\x1b')) return lines;
  const shift = (by: number) => (char: string) => String.fromCharCode(char.charCodeAt(0) + by);
  return stripAnsi(lines.replace(/[\x9b\x9c]/g, shift(0x100))).replace(/[\u019b\u019c]/g, shift(-0x100));
}
