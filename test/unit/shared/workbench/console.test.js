import fc from 'fast-check';
import stripAnsi from 'strip-ansi';
import { expect, test } from 'vitest';
import { consoleLines, paint, passes } from '../../../../shared/workbench/console';
import { LOG_LEVELS } from '../../../../shared/workbench/log-levels';

const logJson = (params) => `{"jsonrpc":"2.0","method":"notifications/message","params":${params}}`;
const record = (message, more = '') => `{"time":0,"from":"server","run":1${more},"message":${message}}`;
const ALL = { source: 'all', level: 'debug', search: '' };

test('log notifications become lines, in batches too, and only as the server sent them', () => {
  const exact = logJson('{"level":"error","logger":"db","data":{"id":9007199254740993}}');
  expect(consoleLines(record(`[${exact},${logJson('7')}]`))).toMatchObject([
    { level: 'error', text: '[db] {"id":9007199254740993}' },
    { level: 'no level', text: '' },
  ]);
  expect(consoleLines(record(exact, ',"mark":"altered"'))).toEqual([]);
});

test('a level hides milder logs, and never stderr or a level that it cannot rank', () => {
  const lines = [
    ...[...LOG_LEVELS, 'WARN'].map((level) => ({ source: 'log', level, text: 'Disk full' })),
    { source: 'stderr', text: 'di\x1b[31msk' },
  ];
  const kept = (filter) =>
    lines.filter((line) => passes(line, { ...ALL, ...filter })).map((line) => line.level ?? line.source);
  expect(kept({ level: 'alert' })).toEqual(['alert', 'emergency', 'WARN', 'stderr']);
  expect(kept({ source: 'stderr', search: 'DISK' })).toEqual(['stderr']);
  expect(kept({ search: 'notice disk' })).toEqual(['notice']);
});

test('nothing in a log notification drives the terminal', () => {
  const text = fc.string({ unit: fc.constantFrom('\x1b[2J', '\x1b[31m', '\r', '\x9b', '\t', '\b', 'a') });
  fc.assert(
    fc.property(text, text, fc.oneof(text, fc.jsonValue()), (level, logger, data) => {
      const [line] = consoleLines(record(logJson(JSON.stringify({ level, logger, data }))));
      const painted = paint(line);
      // eslint-disable-next-line no-control-regex -- they are what is looked for
      expect(stripAnsi(painted).replaceAll('\r\n', '')).not.toMatch(/[\x1b\r\x9b\x08]/);
      expect(painted.split('\x1b')).toHaveLength(5);
    }),
  );
});
