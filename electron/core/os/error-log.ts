import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Masker } from '../../../shared/masking/masker';
import { attempt } from './attempt';
import { makePrivateFolder, PRIVATE_FILE, type DataPaths } from './paths';

/** Past this size the log becomes `errors.log.old`, in place of the one before. */
const MAX_BYTES = 2 ** 18;
const MAX_ENTRY_LENGTH = 4000;

let folder: string | undefined;
let lastEntry = '';

export const errorLogFile = (root: string) => join(root, 'errors.log');

/** Each process and worker calls this as it starts. Until then nothing is logged. */
export function logErrorsIn({ root }: DataPaths): void {
  folder = root;
}

/** Notes a failure of our own that nobody is waiting to hear of. It never throws. */
export function logError(doing: string, error: unknown): void {
  const root = folder;
  const entry = `${doing}: ${(error instanceof Error && error.stack) || String(error)}`;
  // A timer that fails would otherwise fill the log with one error.
  if (root === undefined || entry === lastEntry) return;
  lastEntry = entry;
  attempt(() => {
    const file = errorLogFile(root);
    const masker = new Masker();
    masker.learn(process.env, process.argv);
    makePrivateFolder(root);
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(file, `${file}.old`);
    const text = masker.text(entry).slice(0, MAX_ENTRY_LENGTH);
    appendFileSync(file, `${new Date().toISOString()} ${text}\n`, { mode: PRIVATE_FILE });
  });
}

/** For `.catch(logged('Refreshing the launcher'))`. */
export const logged = (doing: string) => (error: unknown) => logError(doing, error);
