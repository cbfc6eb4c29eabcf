import { closeSync, constants, ftruncateSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import type { JournalHeader } from '../../../shared/session/journal';
import { CHUNK_BYTES, ROW_BYTES, Rows, type SavedRows } from '../../../shared/traffic/rows';
import { Timeline, TIMELINE_VERSION, type TimelineState } from '../../../shared/traffic/timeline';
import { attempt } from '../os/attempt';
import { makePrivateFolder, PRIVATE_FILE } from '../os/paths';
import { readBytes } from '../sessions/journal-reader';

/** The file is the chunks of rows, then this serialised, then its length and checksum. */
interface IndexContents {
  version: number;
  /** How far the journal had been read. */
  offset: number;
  header: JournalHeader;
  count: number;
  checksums: number[];
  state: TimelineState;
}

const TRAILER_BYTES = 8;

/** Found only when a chunk is first needed. */
export class DamagedIndex extends Error {}

function savedIn(file: string, { count, checksums }: IndexContents): SavedRows {
  const load = (chunk: number) => {
    const place = {
      offset: chunk * CHUNK_BYTES,
      length: Math.min(CHUNK_BYTES, count * ROW_BYTES - chunk * CHUNK_BYTES),
    };
    const bytes = attempt(() => readBytes(file, place));
    if (!bytes || crc32(bytes) !== checksums[chunk]) throw new DamagedIndex(file);
    const isOwnBuffer = bytes.buffer.byteLength === bytes.length;
    return (isOwnBuffer ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
  };
  return { checksums, load };
}

/** Nothing, if there is no usable index. */
export function readIndex(
  file: string,
  journal: string,
): { timeline: Timeline; offset: number; header: JournalHeader } | undefined {
  return attempt(() => {
    const end = statSync(file).size - TRAILER_BYTES;
    const trailer = readBytes(file, { offset: end, length: TRAILER_BYTES });
    const length = Math.min(trailer.readUInt32LE(0), end);
    const bytes = readBytes(file, { offset: end - length, length });
    if (crc32(bytes) !== trailer.readUInt32LE(4)) return undefined;
    const contents = deserialize(bytes) as IndexContents;
    const { version, offset, header, count, state } = contents;
    if (version !== TIMELINE_VERSION || offset > statSync(journal).size) return undefined;
    return { offset, header, timeline: new Timeline(new Rows(count, savedIn(file, contents)), state) };
  });
}

/**
 * Writes the chunks that have changed, in place. Whatever a crash or another writer leaves out of step fails its
 * checksum. If it cannot be written, it was only a cache.
 */
export function writeIndex(
  file: string,
  { rows, state }: Timeline,
  offset: number,
  header: JournalHeader,
): void {
  const changed = rows.changedChunks();
  const checksums = [...rows.saved.checksums];
  for (const [chunk, bytes] of changed) checksums[chunk] = crc32(bytes);
  const contents: IndexContents = {
    ...{ version: TIMELINE_VERSION, offset, header, count: rows.count, checksums },
    state: { ...state, folded: state.folded.slice(0, state.foldedCount) },
  };
  const serialised = serialize(contents);
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeUInt32LE(serialised.length, 0);
  trailer.writeUInt32LE(crc32(serialised), 4);
  const ending = Buffer.concat([serialised, trailer]);
  const rowsEnd = rows.count * ROW_BYTES;

  let fd: number | undefined;
  try {
    makePrivateFolder(dirname(file));
    fd = openSync(file, constants.O_WRONLY | constants.O_CREAT, PRIVATE_FILE);
    for (const [chunk, bytes] of changed) writeSync(fd, bytes, 0, bytes.length, chunk * CHUNK_BYTES);
    writeSync(fd, ending, 0, ending.length, rowsEnd);
    ftruncateSync(fd, rowsEnd + ending.length);
    rows.noteSaved(savedIn(file, contents));
  } catch {
    // On a full disk, half a file must not take what room is left.
    attempt(() => rmSync(file));
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
