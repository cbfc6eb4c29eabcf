import { expect, test } from 'vitest';
import { parseSnippet } from '../../../../shared/servers/snippet';
import { splitWords } from '../../../../shared/servers/command-line';

const URL = 'https://mcp.example.test/mcp';

test.for([
  [URL, { name: 'example.test', url: URL, headers: {} }],
  [
    `claude mcp add --transport http -s user docs ${URL} --header "X-Key: a b"`,
    { name: 'docs', url: URL, headers: { 'X-Key': 'a b' } },
  ],
  [`gemini mcp add --transport=sse docs ${URL}`, { name: 'docs', transport: 'sse' }],
  [`codex mcp add docs --url ${URL}`, { name: 'docs', url: URL }],
  [`claude mcp add docs -- npx mcp-remote ${URL}`, { name: 'docs', command: 'npx' }],
  [
    `"docs": {"type": "sse", "serverUrl": "${URL}", "headers": {"N": 1}}`,
    { url: URL, transport: 'sse', headers: { N: '1' } },
  ],
])('reads %s', ([snippet, server]) => {
  expect(parseSnippet(snippet).servers).toMatchObject([server]);
});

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
