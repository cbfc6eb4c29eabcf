import { asObject, asString } from '../../../../shared/common/json';
import type { Exchange } from '../../../../shared/workbench/api';
import { api } from '../../../state/deck.svelte';

/** A part of an answer, of which the page may hold only the start. */
export interface Excerpt {
  start: string;
  /** Of the whole, in characters. */
  length: number;
  source?: { id: string; pointer: string };
}

/** What a content block or a resource's contents carry. */
export interface Payload extends Excerpt {
  isBase64: boolean;
  mimeType: string;
  uri?: string;
}

const FIELDS = ['text', 'data', 'blob'];
const EXTENSIONS = new Map([
  ['text/plain', 'txt'],
  ['text/markdown', 'md'],
  ['audio/mpeg', 'mp3'],
  ['application/octet-stream', 'bin'],
]);

export function payloadOf(block: unknown, exchange?: Exchange, at = ''): Payload | undefined {
  const isEmbedded = asObject(block).type === 'resource';
  const holder = asObject(isEmbedded ? asObject(block).resource : block);
  const field = FIELDS.find((name) => typeof holder[name] === 'string');
  if (!field) return undefined;
  const start = holder[field] as string;
  const pointer = `${at}${isEmbedded ? '/resource' : ''}/${field}`;
  const cut = exchange?.cuts.find((one) => one.pointer === pointer);
  const isBase64 = field !== 'text';
  const declared = asString(holder.mimeType)?.split(';')[0]?.trim().toLowerCase();
  return {
    start,
    length: cut?.length ?? start.length,
    source: exchange && cut && { id: exchange.id, pointer },
    isBase64,
    mimeType: declared || (isBase64 ? 'application/octet-stream' : 'text/plain'),
    uri: asString(holder.uri),
  };
}

/** A piece at a time, so that the window draws in between. */
async function* piecesOf({ start, source }: Omit<Excerpt, 'length'>): AsyncGenerator<string> {
  if (!source) {
    yield start;
    return;
  }
  for (let offset = 0; ;) {
    const { text, length } = await api.answerText(source.id, source.pointer, offset);
    yield text;
    offset += text.length;
    if (offset >= length || text === '') return;
  }
}

export async function textOf(excerpt: Omit<Excerpt, 'length'>): Promise<string> {
  let text = '';
  for await (const piece of piecesOf(excerpt)) text += piece;
  return text;
}

function decoded(base64: string): Blob {
  let binary;
  try {
    binary = atob(base64);
  } catch {
    throw new Error('Its data is not valid base64.');
  }
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Blob([bytes]);
}

export async function bytesOf(payload: Omit<Excerpt, 'length'> & { isBase64?: boolean }): Promise<Blob> {
  const parts: Blob[] = [];
  let rest = '';
  const convert = payload.isBase64 ? decoded : (text: string) => new Blob([text]);
  for await (const piece of piecesOf(payload)) {
    const text = rest + (payload.isBase64 ? piece.replace(/\s/g, '') : piece);
    // A piece may end within a group of four digits, or between the halves of a surrogate pair.
    const held = payload.isBase64 ? text.length % 4 : Number(/[\ud800-\udbff]/.test(text.slice(-1)));
    parts.push(convert(text.slice(0, text.length - held)));
    rest = text.slice(text.length - held);
  }
  // With no type that a browser would open as a page. Images and players go by the bytes.
  return new Blob([...parts, convert(rest)], { type: 'application/octet-stream' });
}

export function fileName({ uri, mimeType }: Payload, fallback = 'content'): string {
  const last = uri?.split(/[?#]/)[0]?.split('/').at(-1) || fallback;
  const name = last.slice(-100).replace(/[^\p{L}\p{N}._-]/gu, '_');
  const extension = EXTENSIONS.get(mimeType) ?? /\/(?:x-)?(\w+)/.exec(mimeType)?.[1] ?? 'bin';
  return /\.\w+$/.test(name) ? name : `${name}.${extension}`;
}
