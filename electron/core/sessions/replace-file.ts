import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { threadId } from 'node:worker_threads';
import { attempt } from '../attempt';
import { makePrivateFolder, PRIVATE_FILE } from '../paths';

/** Writes beside the file and renames, so that no reader sees half of it. False if that failed. */
export function tryReplaceFile(file: string, parts: (Uint8Array | string)[]): boolean {
  const temporary = `${file}.${process.pid}-${threadId}`;
  const isWritten = attempt(() => {
    makePrivateFolder(dirname(file));
    parts.forEach((part, at) =>
      appendFileSync(temporary, part, { mode: PRIVATE_FILE, flag: at === 0 ? 'w' : 'a' }),
    );
    renameSync(temporary, file);
    return true;
  });
  // On a full disk, half a file must not take what room is left.
  if (!isWritten) attempt(() => rmSync(temporary, { force: true }));
  return isWritten === true;
}
