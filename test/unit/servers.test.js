import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rewriteSettings } from '../../electron/core/settings/format';
import { parseJsonc } from '../../shared/common/jsonc';
import { formatWords, splitWords } from '../../shared/servers/command-line';
import { suggestName } from '../../shared/servers/name';
import { parseSnippet } from '../../shared/servers/snippet';

const ENTRY = '{"command": "npx", "args": ["-y", "a b"], "env": {"PORT": 80}}';
const EXPECTED = { name: 'café', command: 'npx', args: ['-y', 'a b'], env: { PORT: '80' }, autostart: false };

test.for([
  `{"mcpServers": {"café": ${ENTRY}}}`,
  `{"mcp": {"inputs": [{"id": "x", "command": "y"}], "servers": {"café": ${ENTRY}}}}`,
  `"café": ${ENTRY},`,
  `\ufeff{\r\n\u00a0 // a comment\r\n "servers": {"café": ${ENTRY},},\r\n}`,
  `\`\`\`json\n{"café": ${ENTRY}}\n\`\`\``,
  `{"mcp": {"café": {"type": "local", "command": ["npx", "-y", "a b"], "environment": {"PORT": "80"}}}}`,
  `{"context_servers": {"café": {"command": ${ENTRY.replace('command', 'path')}}}}`,
  `{"mcpServers": {"café": {"transport": ${ENTRY}}}}`,
  `$ claude mcp add --scope user café -e PORT=80 \\\n  -- npx -y 'a b'`,
  `claude mcp add café -e PORT=80 npx -y 'a b'`,
  `gemini mcp add --scope=user --env=PORT=80 --trust café npx -y 'a b'`,
])('reads the snippet %s', (snippet) => {
  expect(parseSnippet(snippet).servers).toEqual([EXPECTED]);
});

test("what follows the command in an `mcp add` line is the server's own", () => {
  const args = ['--url=https://example.test', '-e', 'A=1', 'https://example.test'];
  expect(parseSnippet(`claude mcp add proxy npx ${args.join(' ')}`).servers).toEqual([
    { name: 'proxy', command: 'npx', args, env: {}, autostart: false },
  ]);
});

test('reads command lines as a shell would split them', () => {
  expect(parseSnippet('A=1 node "my dir/notes.js" --x=y').servers).toMatchObject([
    { name: 'notes', env: { A: '1' }, args: ['my dir/notes.js', '--x=y'] },
  ]);
  expect(splitWords(String.raw`"C:\Program Files\node.exe" C:\srv\a.js`)).toEqual([
    String.raw`C:\Program Files\node.exe`,
    String.raw`C:\srv\a.js`,
  ]);
  expect(parseSnippet(`{"a": ${ENTRY}, "b": {"url": "https://example.test"}}`).servers).toMatchObject([
    { name: 'a' },
    { name: 'b', url: 'https://example.test' },
  ]);
});

test.for([
  ['cd x && node a.js', /"&&" needs a shell/],
  ['node $HOME/a.js', /"\$" needs a shell/],
  ['node "$HOME/a.js"', /"\$" needs a shell/],
  ['node "a.js', /unclosed quote/],
  ['A=1', /no command/],
  ['claude mcp add --scope user orders', /no command/],
  ['https://exa[mple.test', /URL/],
  ['{\n“a”: {}}', /line 2, column 1: a typographic quotation mark/],
  ['{"a": {"command": "x", "args": "-y"}}', /a: args must be a list/],
  ['{"a": {"command": "x", "env": {"K": {}}}}', /a: env\.K must be text/],
  ['{"a": 1}', /no entry with a "command"/],
  ['['.repeat(200_000), /not valid JSON/],
])('refuses a bad snippet, naming the cause (%#)', ([snippet, cause]) => {
  expect(() => parseSnippet(snippet)).toThrow(cause);
});

test('arguments survive being shown in the form and saved again', () => {
  const word = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'a \'"\\$&#é\n;=*') }),
    fc.constantFrom('C:\\a b\\', '.\\x', '${V}'),
  );
  fc.assert(
    fc.property(fc.array(word), (words) => void expect(splitWords(formatWords(words))).toEqual(words)),
    { numRuns: 1000 },
  );
});

test.for([
  ['npx -y @modelcontextprotocol/server-memory@1.0', 'memory'],
  ['npx @playwright/mcp@latest', 'playwright'],
  ['uvx mcp-server-git --repository .', 'git'],
  ['node /srv/orders/dist/index.js', 'orders'],
  ['uv --directory /srv/weather run server.py', 'weather'],
  ['docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server:1', 'github'],
  ['python3 -m my_tools', 'my_tools'],
  ['npx --token abcdefgh notes', 'notes'],
])('names %s', ([line, name]) => {
  const [command, ...args] = line.split(' ');
  expect(suggestName(command, args)).toBe(name);
});

test('any change to the settings is saved exactly, and their opening comment stays', () => {
  const server = fc.record({
    command: fc.string(),
    args: fc.array(fc.string()),
    env: fc.dictionary(fc.constantFrom('A', 'toString'), fc.string()),
  });
  const settings = fc.record({
    servers: fc.dictionary(fc.constantFrom('a', 'b.c', 'constructor', 'é', '1'), server),
  });
  fc.assert(
    fc.property(settings, settings, fc.constantFrom(undefined, 2, '\t'), (before, after, indent) => {
      const text = rewriteSettings(`// mine\n${JSON.stringify(before, null, indent)}`, after);
      expect(JSON.parse(text.replace('// mine', ''))).toEqual(JSON.parse(JSON.stringify(after)));
      expect(text.startsWith('// mine\n') && parseJsonc(text)).toBeTruthy();
    }),
    { numRuns: 300 },
  );
});
