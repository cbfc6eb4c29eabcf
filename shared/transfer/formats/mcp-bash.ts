import { tryParseJson } from '../../common/json';
import { isBlank, matching, note, unreadable, type ImportFormat } from '../format';

/** `seconds|category|key|status|payload`. The payload may hold `|`. */
const START = /^(\d{9,11})\|([a-z]+)\|([^|]*)\|([\w-]+)\|/;
/** The other categories are steps inside the server, which may repeat a message. */
const SENDERS = new Map([
  ['request', 'client'],
  ['response', 'server'],
  ['rpc', 'server'],
] as const);

export const MCP_BASH: ImportFormat = {
  id: 'mcp-bash',
  label: "mcp-bash's payload.debug.log",
  times: 'seconds',
  score: matching(START),
  *read({ lines }) {
    for (const { text: line } of lines) {
      const [start, seconds, category, key, status = ''] = START.exec(line) ?? [];
      if (start === undefined) {
        if (!isBlank(line)) yield unreadable(line);
        continue;
      }
      const time = Number(seconds) * 1000;
      const text = line.slice(start.length);
      const from = SENDERS.get(category as 'rpc');
      if (!from || text === '' || /^(cancel|drop)/.test(status))
        yield note(`${category} ${key} ${status}: ${text}`, time);
      else yield tryParseJson(text) === undefined ? { ...unreadable(line), time } : { time, from, text };
    }
  },
};
