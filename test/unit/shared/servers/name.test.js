import { expect, test } from 'vitest';
import { suggestName } from '../../../../shared/servers/name';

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
