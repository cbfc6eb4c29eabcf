import stripAnsi from 'strip-ansi';
import { expect } from 'vitest';
import { ConsoleIndex } from '../../electron/core/sessions/console-index';
import { test } from '../support/test.js';

const ALL = { source: 'all', level: 'debug', search: '' };
const log = (level, data) => ({ jsonrpc: '2.0', method: 'notifications/message', params: { level, data } });
const journal = (records) =>
  [{ format: 1 }, ...records.map((record) => ({ time: 0, run: 1, ...record }))]
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('');
const linesOf = ({ text }) =>
  stripAnsi(text.replaceAll('\x1b7', '').replaceAll('\x1b8', ''))
    .split('\r\n')
    .slice(0, -1)
    .map((line) => line.replace(/^\S+ /, '').replace(/ +/, ' '));

test('the console shows the latest lines, says how many it leaves out, and searches them all', async ({
  box,
}) => {
  const records = [
    { from: 'server', message: [log('error', 'first'), log('debug', { rows: 2 })] },
    { from: 'client', message: log('error', 'first, but not from the server') },
    ...Array.from({ length: 10_000 }, (_, at) => ({ from: 'stderr', text: `line ${at}` })),
  ];
  const file = box.write('session.ndjson', journal(records));
  const index = new ConsoleIndex(file, ALL);
  const chunk = await index.chunk(0);
  expect(chunk).toMatchObject({ next: 10_002, skipped: 2 });
  expect([linesOf(chunk)[0], linesOf(chunk).at(-1)]).toEqual(['stderr line 0', 'stderr line 9999']);

  box.write('session.ndjson', journal([...records, { from: 'server', message: log('alert', 'last') }]));
  expect(linesOf(await index.chunk(chunk.next))).toEqual(['alert last']);

  const found = async (filter) => linesOf(await new ConsoleIndex(file, { ...ALL, ...filter }).chunk(0));
  expect(await found({ search: 'FIRST' })).toEqual(['error first']);
  expect(await found({ source: 'log' })).toEqual(['error first', 'debug {"rows":2}', 'alert last']);
});
