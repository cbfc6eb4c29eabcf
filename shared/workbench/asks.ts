import { DeckError } from '../errors';
import { stringifyExact, tryParseExact } from '../exact-json';
import { CHARACTERS_PER_TOKEN } from '../inventory/items';
import { asString, isObject, limitDepth, type JsonObject } from '../json';
import type { Ask } from './api';

/** The arguments may be any JSON, since sending the wrong kind is a way to test a server. */
export function paramsOf({ method, name, arguments: json }: Ask): JsonObject {
  if (method === 'resources/read') return { uri: name };
  const args = json.trim() === '' ? {} : tryParseExact(json);
  if (args === undefined) throw new DeckError('bad-argument', 'The arguments are not JSON');
  return { name, arguments: limitDepth(args) };
}

export function askOf(method: string, params: JsonObject): Ask | undefined {
  if (method !== 'tools/call' && method !== 'prompts/get' && method !== 'resources/read') return undefined;
  const name = asString(method === 'resources/read' ? params.uri : params.name);
  return name === undefined
    ? undefined
    : { method, name, arguments: stringifyExact(limitDepth(params.arguments ?? {})) };
}

/** About its size as JSON, without spelling it out. Media reach a model in another form, so they count as no tokens. */
export function measure(answer: JsonObject): { bytes: number; tokens: number } {
  let [bytes, media] = [0, 0];
  const waiting: unknown[] = [answer];
  while (waiting.length > 0) {
    const value = waiting.pop();
    bytes +=
      typeof value === 'object' && value !== null
        ? 2
        : String(value).length + (typeof value === 'string' ? 3 : 1);
    if (Array.isArray(value)) for (const item of value) waiting.push(item);
    if (!isObject(value)) continue;
    media += (asString(value.blob ?? (value.mimeType ? value.data : '')) ?? '').length;
    for (const key in value) {
      bytes += key.length + 3;
      waiting.push(value[key]);
    }
  }
  return { bytes, tokens: Math.ceil((bytes - media) / CHARACTERS_PER_TOKEN) };
}
