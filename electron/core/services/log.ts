import { setTimeout as sleep } from 'node:timers/promises';
import { DeckError } from '../../../shared/common/errors';
import type { Term } from '../../../shared/traffic/filter';
import { LogFilter, type LogForm } from '../traffic/log-filter';
import { blocksOf } from '../traffic/text-search';
import type { Context } from './context';
import { isBeingRecorded } from './journals';

const FOLLOW_MS = 200;

/** The lines of a journal that match, a piece at a time. With `follows`, until the session ends. */
export async function* filteredLog(
  context: Context,
  file: string,
  terms: Term[],
  form: LogForm,
  follows: boolean,
): AsyncGenerator<string> {
  const filter = new LogFilter(terms, form);
  const asksIfLive = follows || terms.some((term) => 'test' in term && term.needsOutcome);
  for (let offset = 0; ; await sleep(FOLLOW_MS)) {
    const isLive = asksIfLive && (await isBeingRecorded(context, file));
    for (const block of blocksOf(file, offset, filter.needles)) {
      const output = filter.take(block);
      offset += block.text.length;
      if (output !== '') yield output;
    }
    const goesOn = follows && isLive;
    yield goesOn ? filter.release('now') : filter.release('for good', !isLive);
    if (!goesOn) break;
  }
  if (!filter.header) throw new DeckError('bad-journal', `${file} holds no session`);
}
