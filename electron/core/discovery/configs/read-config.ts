import { readFileSync, statSync, type Stats } from 'node:fs';
import { DeckError } from '../../../../shared/common/errors';

const MAX_CONFIG_BYTES = 64 * 2 ** 20;

/** A cloned repository can put anything at a config's path, a link to a device included. */
function checkReadable(stats: Stats): void {
  if (!stats.isFile()) throw new DeckError('bad-config', 'It is not a regular file');
  if (stats.size > MAX_CONFIG_BYTES)
    throw new DeckError('too-large', `It is over the limit of ${MAX_CONFIG_BYTES / 2 ** 20} MiB`);
}

/** The text has no BOM; `bytes` shows whether the file does. */
export function readConfig(file: string): { bytes: Buffer; text: string } {
  checkReadable(statSync(file));
  const bytes = readFileSync(file);
  return { bytes, text: new TextDecoder().decode(bytes) };
}

export const stampOf = ({ ino, size, ctimeMs }: Stats) => `${ino} ${size} ${ctimeMs}`;
