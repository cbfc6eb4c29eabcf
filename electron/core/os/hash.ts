import { createHash } from 'node:crypto';

/** A short, stable name for some values. */
export function hashOf(...parts: unknown[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part instanceof Uint8Array ? part : JSON.stringify([part]));
  return hash.digest('hex').slice(0, 32);
}
