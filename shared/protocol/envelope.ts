import { asObject, tryParseJson, type JsonObject } from '../common/json';

const SCALAR_FIELD = String.raw`"\w+"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[\w.+-]+)\s*`;
const LEADING = new RegExp(String.raw`^\s*\{\s*((?:${SCALAR_FIELD},\s*)*)"(params|result|error)"`);
const TRAILING = new RegExp(String.raw`[}\]]\s*((?:,\s*${SCALAR_FIELD})*)\}\s*$`);

/** A message's id and method, from the two ends of a line that is too large to parse in passing. Its payload reads as empty. */
export function envelopeOf(start: string, end: string): JsonObject | undefined {
  const [, leading, payload] = LEADING.exec(start) ?? [];
  if (!payload) return undefined;
  return asObject(tryParseJson(`{${leading}"${payload}":{}${TRAILING.exec(end)?.[1] ?? ''}}`));
}
