import { basename } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import { parseFilter } from '../../../shared/traffic/filter';
import { dataPaths } from '../../core/os/paths';
import { sleep } from '../../core/os/timing';
import { blocksOf } from '../../core/traffic/text-search';
import { onlyOperand, type Invocation } from '../command';
import { printPiece } from '../long-work';
import { noSuchSession, openJournal } from '../sessions';
import { LogFilter } from './filter';
import { FORMS } from './forms';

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
  const logFilter = new LogFilter(terms, json ? FORMS.json : pretty ? FORMS.pretty : FORMS.compact);
  const session = onlyOperand(invocation, 'a session: an id, latest, a file or a server name');
  const file = await openJournal(session, invocation.options);
  if (!file) throw noSuchSession(session);

  const asksIfLive = follow === true || terms.some((term) => 'test' in term && term.needsOutcome);
  for (let offset = 0; ; await sleep(FOLLOW_MS)) {
    const isLive = asksIfLive && (await isBeingRecorded(file));
    for (const block of blocksOf(file, offset, logFilter.needles)) {
      const output = logFilter.take(block);
      offset += block.text.length;
      if (output !== '' && !(await printPiece(output))) return;
    }
    const goesOn = follow === true && isLive;
    if (
      !(await printPiece(goesOn ? logFilter.release('now') : logFilter.release('for good', !isLive))) ||
      !goesOn
    )
      break;
  }
  if (!logFilter.header) throw new DeckError('bad-journal', `${file} holds no session`);
}
