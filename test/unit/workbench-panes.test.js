import fc from 'fast-check';
import stripAnsi from 'strip-ansi';
import { expect, test } from 'vitest';
import { consoleLines, paint, passes } from '../../shared/workbench/console';
import { LOG_LEVELS } from '../../shared/workbench/log-levels';
import { samplingWishes } from '../../shared/workbench/sampling';
import { parseUriTemplate } from '../../shared/workbench/uri-template';
import { formatVariableLines, parseVariableLines } from '../../shared/workbench/variable-lines';

const VALUES = {
  var: 'value',
  hello: 'Hello World!',
  path: '/foo/bar',
  x: '1024',
  y: '768',
  list: 'red,green,blue',
  keys: 'semi=;,dot=.',
  half: '50%',
  coded: 'a%2Fb',
  odd: '😀\né',
  empty: '',
};

test.each([
  ['{hello}', 'Hello%20World%21'],
  ['{+hello}', 'Hello%20World!'],
  ['{+path:6}/here', '/foo/b/here'],
  ['{#path,x}/here', '#/foo/bar,1024/here'],
  ['X{.list*}', 'X.red.green.blue'],
  ['{/list*,path:4}', '/red/green/blue/%2Ffoo'],
  ['{;x,y}', ';x=1024;y=768'],
  ['{;keys*}', ';semi=%3B;dot=.'],
  ['{?x,undefined,empty,y}', '?x=1024&y=768'],
  ['{?list*}', '?list=red&list=green&list=blue'],
  ['?fixed=yes{&keys*}', '?fixed=yes&semi=%3B&dot=.'],
  ['a{?constructor,__proto__}', 'a'],
  ['{+half}{+coded} {coded}', '50%25a%2Fb a%252Fb'],
  ['{odd}/{odd:1}', '%F0%9F%98%80%0A%C3%A9/%F0%9F%98%80'],
])('the template %s expands to %s', (template, uri) => {
  expect(parseUriTemplate(template).expand(VALUES)).toBe(uri);
});

test('any value comes back out of an expanded template', () => {
  const template = parseUriTemplate('a://b/{v}{?v}');
  fc.assert(
    fc.property(fc.string({ unit: 'binary', minLength: 1 }), (v) => {
      const [path, query] = template.expand({ v }).slice('a://b/'.length).split('?v=');
      expect([path, query].map(decodeURIComponent)).toEqual([v, v]);
    }),
  );
  expect(template.variables).toEqual([{ name: 'v', isExploded: false, isOptional: false }]);
});

test('a malformed template says where', () => {
  expect(() => parseUriTemplate('a://{b-c}')).toThrow('"-" cannot stand at character 7');
  expect(() => parseUriTemplate('a://{b')).toThrow('it ends inside an expression');
});

test('variables read as from a .env file, and come back as they were shown', () => {
  expect(parseVariableLines('\ufeff# why\r\nexport A="b c"\r\n\r\nB=x=$y\r\nC=')).toEqual({
    A: 'b c',
    B: 'x=$y',
    C: '',
  });
  expect(() => parseVariableLines('A=1\nDEBUG')).toThrow('Line 2 is not NAME=value');
  expect(() => parseVariableLines('A=1\nA=2')).toThrow('A is set twice');
  const value = fc.string({ unit: fc.constantFrom('"', "'", ' ', '=', '#', 'é') });
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom('A', 'b_1'), value), (variables) => {
      expect(parseVariableLines(formatVariableLines(variables))).toEqual(variables);
    }),
  );
});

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

test('a sampling request is described whatever its fields hold', () => {
  const modelPreferences = { hints: [{ name: 'small' }, 3], costPriority: 0 };
  expect(samplingWishes({ modelPreferences, maxTokens: 2000, temperature: 0, toolChoice: null })).toEqual([
    { label: 'Models preferred', text: 'small' },
    { label: 'Priorities', text: 'cost 0' },
    { label: 'Most tokens', text: '2,000' },
    { label: 'Temperature', text: '0' },
  ]);
});
