import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { threadId } from 'node:worker_threads';
import { attempt } from './attempt';
import { makePrivateFolder, PRIVATE_FILE } from './paths';

/** Writes beside the file and renames, so that no reader sees half of it. */
export function replaceOwnFile(file: string, parts: (Uint8Array | string)[]): void {
  const temporary = `${file}.${process.pid}-${threadId}`;
  try {
    makePrivateFolder(dirname(file));
    parts.forEach((part, at) =>
      appendFileSync(temporary, part, { mode: PRIVATE_FILE, flag: at === 0 ? 'w' : 'a' }),
    );
    renameSync(temporary, file);
  } catch (error) {
    // On a full disk, half a file must not take what room is left.
    attempt(() => rmSync(temporary, { force: true }));
    throw error;
  }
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
