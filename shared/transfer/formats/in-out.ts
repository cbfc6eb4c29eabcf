import { clientLeaning } from '../directions';
import { isBlank, ISO_TIME, matching, timeOf, unreadable, type ImportFormat } from '../format';

const START = new RegExp(String.raw`^\s*\[?(${ISO_TIME})\]?\s+(IN|OUT):?\s+`);

function partsOf(line: string) {
  const [start = '', stamp = '', way] = START.exec(line) ?? [];
  return { time: timeOf(stamp), way, text: line.slice(start.length) };
}

export const IN_OUT: ImportFormat = {
  id: 'in-out',
  label: '"<ISO time> IN|OUT <json>" lines',
  times: 'exact',
  score: matching(START),
  *read({ sample, lines }) {
    // Either side may have written the log.
    const leaning = (wanted: string) =>
      clientLeaning(sample.map(partsOf).flatMap(({ way, text }) => (way === wanted ? text : [])));
    const fromClient = leaning('OUT') > leaning('IN') ? 'OUT' : 'IN';
    for (const { text: line, notUtf8 } of lines) {
      const { time, way, text } = partsOf(line);
      if (time !== undefined)
        yield { time, from: way === fromClient ? 'client' : 'server', text, flags: { notUtf8 } };
      else if (!isBlank(line)) yield unreadable(line);
    }
  },
};
