import { statSync } from 'node:fs';
import type { ClientLog } from '../../../../shared/api';
import { knownClient } from '../../../../shared/clients/registry';
import { plainLine } from '../../../../shared/common/terminal-text';
import { LineMasker } from '../../../../shared/masking/line-masker';
import type { Masker } from '../../../../shared/masking/masker';
import type { Machine } from '../../os/machine';
import { readBytes } from '../../sessions/journal-reader';
import { pathsOf } from './locations';

const TAIL_BYTES = 2 ** 16;

/** The end of the newest log that a client keeps for a server, masked. */
export function readClientLog(
  machine: Machine,
  client: string,
  name: string,
  folder: string,
  masker: Masker,
): ClientLog | undefined {
  // Clients replace odd characters in a name each in their own way.
  const fill = (template: string) =>
    template
      .replace('{name}', () => name.replace(/[^\p{L}\p{N}_-]+/gu, '*'))
      .replace('{folder}', () => folder.replace(/[^A-Za-z0-9]/g, '-') || '*');
  const [newest] = (knownClient(client)?.logs ?? [])
    .flatMap((template) => pathsOf(fill(template), machine))
    .flatMap((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() ? { file, size: stats.size, changedAt: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.changedAt - a.changedAt);
  if (!newest) return undefined;

  const offset = Math.max(0, newest.size - TAIL_BYTES);
  const lines = readBytes(newest.file, { offset, length: newest.size - offset })
    .toString()
    .trimEnd()
    .split('\n');
  const lineMasker = new LineMasker(masker);
  return {
    file: newest.file,
    isCut: offset > 0,
    lines: lines.slice(offset > 0 ? 1 : 0).map((line) => lineMasker.next(plainLine(line))),
  };
}
