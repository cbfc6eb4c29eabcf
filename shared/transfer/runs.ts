import { messagesOfText } from './directions';
import { note, type Entry, type ImportFormat } from './format';

export const NO_PAYLOADS =
  'The log leaves out or cuts payloads. Of those messages only the method, id and outcome are known.';

const isGreeting = (text: string) =>
  text.includes('"initialize"') &&
  messagesOfText(text).some((message) => message.kind === 'request' && message.method === 'initialize');

/** Gives the entries of another program's log the frame of a session: what it is, and a run for each connection. */
export function* asSession(
  entries: Iterable<Entry>,
  { label: source, times, client }: ImportFormat,
): Iterable<Entry> {
  if (!times) return void (yield* entries);
  let run = 0;
  let isGreeted = false;
  let hasPayloads = true;
  yield { from: 'deck', event: { type: 'imported', source, times, client } };
  for (const entry of entries) {
    const { time } = entry;
    const isAnnounced = entry.from === 'deck' && entry.event.type === 'run';
    const greets = entry.from === 'client' && isGreeting(entry.text);
    if (isAnnounced || (greets && isGreeted) || (run === 0 && entry.from !== 'deck')) {
      isGreeted = false;
      yield { time, from: 'deck', event: { type: 'run', run: ++run } };
    }
    isGreeted ||= greets;
    if (entry.from === 'deck') {
      if (!isAnnounced) yield 'run' in entry.event ? { ...entry, event: { ...entry.event, run } } : entry;
      continue;
    }
    if (entry.flags?.partial && hasPayloads) {
      hasPayloads = false;
      yield note(NO_PAYLOADS, time);
    }
    yield { ...entry, run, flags: times === 'exact' ? entry.flags : { ...entry.flags, untimed: true } };
  }
  yield { from: 'deck', event: { type: 'end' } };
}
