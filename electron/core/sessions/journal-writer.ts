import { closeSync, openSync, writeFileSync } from 'node:fs';
import { messageOf } from '../../../shared/common/errors';
import { journalFile, makePrivateFolder, PRIVATE_FILE, type DataPaths } from '../os/paths';

/** Appends to a journal. The first failure ends the recording and nothing else. */
export class JournalWriter {
  bytes = 0;
  failed = false;
  #fd?: number;

  constructor(
    readonly paths: DataPaths,
    readonly id: string,
    readonly onProblem: (reason: string) => void,
  ) {}

  /** Synchronous, because a client may kill us within 50 ms of asking us to end. */
  append(data: Buffer): void {
    if (this.failed) return;
    try {
      if (this.#fd === undefined) {
        makePrivateFolder(this.paths.sessions);
        this.#fd = openSync(journalFile(this.paths, this.id), 'ax', PRIVATE_FILE);
      }
      writeFileSync(this.#fd, data);
      this.bytes += data.length;
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error: unknown): void {
    this.failed = true;
    this.onProblem(messageOf(error));
  }

  close(): void {
    try {
      if (this.#fd !== undefined) closeSync(this.#fd);
    } catch (error) {
      this.fail(error);
    }
    this.#fd = undefined;
  }
}
