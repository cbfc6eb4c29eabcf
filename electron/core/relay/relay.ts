import type { Readable, Writable } from 'node:stream';
import { DeckError } from '../../../shared/common/errors';
import { messagesIn } from '../../../shared/protocol/messages';
import { Conversation } from '../../../shared/reload/conversation';
import { settlesWithin } from '../os/timing';
import type { RunChannel } from '../run/run';
import type { Recorder } from '../sessions/recorder';
import type { Switchboard } from './switchboard';

const BETWEEN_MESSAGES_MS = 5000;
const NEWLINE = 0x0a;

export interface ClientStreams {
  input: Readable;
  output: Writable;
  onStderr?: (chunk: Buffer) => void;
}

interface DirectLink {
  run: RunChannel;
  number: number;
  isMidLine: boolean[];
  onChunk?: () => void;
  undo(): void;
}

/**
 * Joins one client to its server. It is a plain pipe, which follows the conversation only through what the
 * recorder parses anyway, until the first restart or reload mode needs it to route.
 */
export class Relay {
  readonly conversation = new Conversation();
  switchboard?: Switchboard;
  #direct?: DirectLink;
  #routing?: Promise<Switchboard>;

  constructor(
    readonly client: ClientStreams,
    readonly recorder: Recorder,
  ) {}

  /** Returns what must be called once the run has ended. */
  join(run: RunChannel, number: number): () => void {
    if (this.switchboard) this.switchboard.join(run, number);
    else this.#direct = this.#pipe(run, number);
    return () => {
      this.switchboard?.leave(number);
      this.#direct?.undo();
      this.#direct = undefined;
    };
  }

  /** Changes over to routing, at a moment when neither side is in the middle of a message. */
  route(): Promise<Switchboard> {
    return (this.#routing ??= this.#changeOver().catch((error: unknown) => {
      this.#routing = undefined;
      throw error;
    }));
  }

  async #changeOver(): Promise<Switchboard> {
    const { Switchboard } = await import('./switchboard');
    const deadline = Date.now() + BETWEEN_MESSAGES_MS;
    for (let link = this.#direct; link?.isMidLine.includes(true); link = this.#direct) {
      const waiting = link;
      if (
        await settlesWithin(
          new Promise<void>((resolve) => (waiting.onChunk = resolve)),
          deadline - Date.now(),
        )
      )
        continue;
      throw new DeckError(
        'restart-failed',
        `${link.isMidLine[0] ? 'The client' : 'The server'} has begun a line and not ended it, so a restart would garble it`,
      );
    }
    const direct = this.#direct;
    this.#direct = undefined;
    direct?.undo();
    this.recorder.flush();
    this.switchboard = new Switchboard(this.client, this.recorder, this.conversation, direct?.number);
    if (direct) this.switchboard.join(direct.run, direct.number);
    return this.switchboard;
  }

  /** Byte for byte and with back-pressure. The recorder's listeners come second, so each chunk is on its way first. */
  #pipe(run: RunChannel, number: number): DirectLink {
    const { conversation, recorder } = this;
    const { input, output } = this.client;
    const sides = [
      [
        input,
        recorder.stream('client', number, (frame) =>
          messagesIn(frame).forEach((message) => conversation.fromClient(message, number)),
        ),
      ],
      [
        run.stdout,
        recorder.stream('server', number, (frame) =>
          messagesIn(frame).forEach((message) => conversation.fromRun(message, number)),
        ),
      ],
    ] as const;
    input.pipe(run.stdin);
    run.stdout.pipe(output, { end: false });
    const undoers = sides.map(([source, recorded], side) => {
      const onData = (chunk: Buffer) => {
        recorded.write(chunk);
        link.isMidLine[side] = chunk.at(-1) !== NEWLINE;
        // The recorder may not parse a long line, so it counts as a call that may write.
        if (source === input && link.isMidLine[side] && !chunk.includes(NEWLINE))
          conversation.fromClient({ kind: 'invalid' }, number);
        link.onChunk?.();
      };
      source.on('data', onData);
      return () => {
        source.off('data', onData);
        recorded.end();
      };
    });

    // Each side must find out that the other has gone, as it would on a pipe of their own.
    const breakStdout = () => run.stdout.destroy();
    const endStdin = () => run.stdin.end();
    const keepReading = () => input.unpipe(run.stdin).resume();
    output.on('error', breakStdout);
    input.on('error', endStdin);
    run.stdin.on('close', keepReading);

    const link: DirectLink = {
      run,
      number,
      isMidLine: [false, false],
      undo() {
        input.unpipe(run.stdin).off('error', endStdin);
        run.stdout.unpipe(output);
        run.stdin.off('close', keepReading);
        output.off('error', breakStdout);
        for (const undo of undoers) undo();
      },
    };
    return link;
  }
}
