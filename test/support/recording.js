import { mkdirSync, writeFileSync } from 'node:fs';
import { dataPaths, journalFile } from '../../electron/core/os/paths';

export const START = 1_798_876_800_000;

/** A record of a JSON-RPC message, `ms` after the start. */
export const said = (ms, from, message) => ({
  time: START + ms,
  from,
  run: 1,
  message: { jsonrpc: '2.0', ...message },
});
export const wrote = (ms, from, text) => ({ time: START + ms, from, run: 1, text });
export const happened = (ms, event) => ({ time: START + ms, from: 'deck', event });

/** Writes a journal of records, or of lines as they are. */
export function writeJournal(box, id, records, name = id) {
  const paths = dataPaths(box.data);
  const header = { format: 1, id, name, control: 'attached', startedAt: START };
  mkdirSync(paths.sessions, { recursive: true });
  const lines = [header, ...records].map((record) =>
    typeof record === 'string' ? record : JSON.stringify(record),
  );
  writeFileSync(journalFile(paths, id), `${lines.join('\n')}\n`);
  return journalFile(paths, id);
}
