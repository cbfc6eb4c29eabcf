import { statSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import type { JournalHeader } from '../../../shared/session/journal';
import { CHUNK_BYTES, ROW_BYTES, Rows } from '../../../shared/traffic/rows';
import { Timeline, TIMELINE_VERSION, type TimelineState } from '../../../shared/traffic/timeline';
import { attempt } from '../attempt';
import { replaceFile } from '../sessions/replace-file';
import { readBytes } from '../sessions/journal-reader';

/** The file is the chunks of rows, then this serialised, then its length and checksum. */
interface Contents {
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

function loaderOf(file: string, { count, checksums }: Contents): Rows['load'] {
  return (chunk) => {
    const place = {
      offset: chunk * CHUNK_BYTES,
      length: Math.min(CHUNK_BYTES, count * ROW_BYTES - chunk * CHUNK_BYTES),
    };
    const bytes = attempt(() => readBytes(file, place));
    if (!bytes || crc32(bytes) !== checksums[chunk]) throw new DamagedIndex(file);
    const isOwnBuffer = bytes.buffer.byteLength === bytes.length;
    return (isOwnBuffer ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
  };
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
    const contents = deserialize(bytes) as Contents;
    const { version, offset, header, count, state } = contents;
    if (version !== TIMELINE_VERSION || offset > statSync(journal).size) return undefined;
    return { offset, header, timeline: new Timeline(new Rows(count, loaderOf(file, contents)), state) };
  });
}

/** If it cannot be written, it was only a cache. */
export function writeIndex(
  file: string,
  { rows, state }: Timeline,
  offset: number,
  header: JournalHeader,
): void {
  const chunks = Array.from({ length: rows.chunkCount }, (_, chunk) => rows.bytesOf(chunk));
  const checksums = chunks.map((bytes) => crc32(bytes));
  const folded = state.folded.slice(0, state.foldedCount);
  const contents = {
    version: TIMELINE_VERSION,
    offset,
    header,
    count: rows.count,
    checksums,
    state: { ...state, folded },
  };
  const serialised = serialize(contents satisfies Contents);
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeUInt32LE(serialised.length, 0);
  trailer.writeUInt32LE(crc32(serialised), 4);
  if (replaceFile(file, [...chunks, serialised, trailer])) rows.noteSaved(loaderOf(file, contents));
}
