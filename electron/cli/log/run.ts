import { basename } from 'node:path';
import { DeckError } from '../../../shared/errors';
import { parseFilter } from '../../../shared/traffic/filter';
import { dataPaths } from '../../core/paths';
import { sleep } from '../../core/timing';
import { blocksOf } from '../../core/traffic/text-search';
import { onlyOperand, type Invocation } from '../command';
import { printPiece } from '../long-work';
import { noSuchSession, openJournal } from '../sessions';
import { FORMS } from './forms';
import { Sieve } from './sieve';

const FOLLOW_MS = 200;

async function isBeingRecorded(journal: string): Promise<boolean> {
  const { liveSessions } = await import('../../core/control/client');
  return (await liveSessions(dataPaths())).has(basename(journal, '.ndjson'));
}

export async function runLog(invocation: Invocation): Promise<void> {
  const {
    json,
    follow,
    filter = '',
    compact,
    pretty = process.stdout.isTTY && !compact && !json,
  } = invocation.options;
  const terms = parseFilter(filter);
  const sieve = new Sieve(terms, json ? FORMS.json : pretty ? FORMS.pretty : FORMS.compact);
  const session = onlyOperand(invocation, 'a session: an id, latest, a file or a server name');
  const file = await openJournal(session, invocation.options);
  if (!file) throw noSuchSession(session);

  const asksIfLive = follow === true || terms.some((term) => 'test' in term && term.needsOutcome);
  for (let offset = 0; ; await sleep(FOLLOW_MS)) {
    const isLive = asksIfLive && (await isBeingRecorded(file));
    for (const block of blocksOf(file, offset, sieve.needles)) {
      const output = sieve.take(block);
      offset += block.text.length;
      if (output !== '' && !(await printPiece(output))) return;
    }
    const goesOn = follow === true && isLive;
    if (!(await printPiece(goesOn ? sieve.release('now') : sieve.release('for good', !isLive))) || !goesOn)
      break;
  }
  if (!sieve.header) throw new DeckError('bad-journal', `${file} holds no session`);
}
