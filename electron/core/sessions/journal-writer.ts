import { closeSync, fstatSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { codeOf, messageOf } from '../../../shared/common/errors';
import { asString } from '../../../shared/common/json';
import type { EventRecord } from '../../../shared/session/journal';
import { attempt } from '../os/attempt';
import { journalFile, makePrivateFolder, PRIVATE_FILE, type DataPaths } from '../os/paths';

const NEWLINE = 0x0a;
const REASONS: Record<string, string> = {
  ENOSPC: 'the disk was full',
  EDQUOT: 'the disk quota was used up',
  EFBIG: 'the file reached the size limit',
};

/** Appends to a journal. The first failure ends the recording and nothing else. */
export class JournalWriter {
  bytes = 0;
  #fd?: number;
  #header?: Buffer;
  #failure?: EventRecord;

  constructor(
    readonly paths: DataPaths,
    readonly id: string,
    readonly onProblem: (reason: string) => void,
  ) {}

  /** Synchronous, because a client may kill us within 50 ms of asking us to end. */
  append(data: Buffer): void {
    this.#header ??= data;
    if (this.#failure) return;
    try {
      this.#write(data);
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error: unknown): void {
    // The error's own message is left out of the journal, since it has not been masked.
    const code = asString(codeOf(error)) ?? 'an internal error';
    const reason = REASONS[code] ?? `writing it failed with ${code}`;
    this.#failure ??= { time: Date.now(), from: 'deck', event: { type: 'cut-short', reason } };
    this.onProblem(messageOf(error));
  }

  close(): void {
    try {
      if (this.#failure) this.#writeFailure(this.#failure);
    } catch {
      // There is still no room, and the first failure has been reported.
    }
    try {
      if (this.#fd !== undefined) closeSync(this.#fd);
    } catch (error) {
      this.fail(error);
    }
    this.#fd = undefined;
  }

  #writeFailure(failure: EventRecord): void {
    if (this.bytes === 0 && this.#header) this.#write(this.#header);
    if (this.bytes > 0) this.#write(Buffer.from(`${JSON.stringify(failure)}\n`));
  }

  #write(data: Buffer): void {
    if (this.#fd === undefined) makePrivateFolder(this.paths.sessions);
    const fd = (this.#fd ??= openSync(journalFile(this.paths, this.id), 'ax', PRIVATE_FILE));
    try {
      writeFileSync(fd, data);
      this.bytes += data.length;
    } catch (error) {
      // Half a line would spoil the next one.
      attempt(() => {
        this.bytes += data.subarray(0, fstatSync(fd).size - this.bytes).lastIndexOf(NEWLINE) + 1;
        ftruncateSync(fd, this.bytes);
      });
      throw error;
    }
  }
}
