import { closeSync, fsyncSync, ftruncateSync, openSync, writeSync } from 'node:fs';

/** The file could be neither written nor put back as it was. */
export class HalfWritten extends Error {}

const blank = (length: number) => Buffer.alloc(Math.max(0, length), '\n');

function writeAt(fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length;)
    done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/**
 * Changes a config from `before` to `after` within the same file. It first grows by blank lines, which every
 * format allows, so that a full disk shows before any of its text has changed.
 */
export function overwrite(file: string, before: Buffer, after: Buffer): void {
  const fd = openSync(file, 'r+');
  let isTextTouched = false;
  try {
    writeAt(fd, blank(after.length - before.length), before.length);
    fsyncSync(fd);
    isTextTouched = true;
    writeAt(fd, Buffer.concat([after, blank(before.length - after.length)]), 0);
    ftruncateSync(fd, after.length);
    fsyncSync(fd);
  } catch (error) {
    try {
      ftruncateSync(fd, before.length);
      if (isTextTouched) writeAt(fd, before, 0);
    } catch {
      if (isTextTouched) throw new HalfWritten('The file is half written', { cause: error });
    }
    throw error;
  } finally {
    closeSync(fd);
  }
}
