import { closeSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { attempt } from './attempt';
import { makePrivateFolder, PRIVATE_FILE } from './paths';

/**
 * A new, private file beside `file`, which takes its place at `commit`, so that a reader sees all of the old or all
 * of the new. Write to `fd`, and call `dispose` whatever happens.
 */
export class FileReplacement {
  readonly fd: number;
  readonly #temporary: string;
  #isOpen = true;

  constructor(readonly file: string) {
    this.#temporary = join(dirname(file), `.${basename(file)}.${process.pid}-${threadId}.tmp`);
    // A killed process with our PID may have left one.
    rmSync(this.#temporary, { force: true });
    this.fd = openSync(this.#temporary, 'wx', PRIVATE_FILE);
  }

  commit(): void {
    this.#isOpen = false;
    closeSync(this.fd);
    renameSync(this.#temporary, this.file);
  }

  /** A failure to clean up must not hide the failure that led to it. */
  dispose(): void {
    if (this.#isOpen) attempt(() => closeSync(this.fd));
    this.#isOpen = false;
    attempt(() => rmSync(this.#temporary, { force: true }));
  }
}

/** Replaces a file with what `write` writes. If that throws, the file stays as it was. */
export function replaceFile(file: string, write: (fd: number) => void): void {
  const replacement = new FileReplacement(file);
  try {
    write(replacement.fd);
    replacement.commit();
  } finally {
    replacement.dispose();
  }
}

/** For a file that must survive a power cut. */
export function replaceFileDurably(file: string, data: Uint8Array | string, mode?: number): void {
  replaceFile(file, (fd) => {
    writeFileSync(fd, data);
    fsyncSync(fd);
    if (mode !== undefined) fchmodSync(fd, mode);
  });
}

/** For a file in the data folder. It makes the file's folder, and does not wait for the disk. */
export function replaceOwnFile(file: string, parts: (Uint8Array | string)[]): void {
  makePrivateFolder(dirname(file));
  replaceFile(file, (fd) => parts.forEach((part) => writeFileSync(fd, part)));
}

/** False if the file could not be written. */
export function tryReplaceFile(file: string, parts: (Uint8Array | string)[]): boolean {
  try {
    replaceOwnFile(file, parts);
    return true;
  } catch {
    return false;
  }
}
