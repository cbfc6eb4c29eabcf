import { expect, test } from 'vitest';
import { commandOf, reachOf } from '../../../../electron/core/run/reach';

const SECRET = 'hunter2-Zx81qLm0';
const command = { kind: 'command', command: 'npx', args: ['orders@2'], env: { API_KEY: SECRET, A: 'own' } };
const url = { kind: 'url', url: 'https://orders.example/mcp', headers: { 'X-Api-Key': SECRET } };

test.for([command, url])('a $kind knows its secrets, and is shown without them or its tag', (spec) => {
  const reach = reachOf(spec);
  expect(JSON.stringify(reach.secrets())).toContain(SECRET);
  expect(JSON.stringify(reach.masked())).not.toContain(SECRET);
  expect(reach.masked()).not.toHaveProperty('kind');
});

test('each kind takes only the overrides that are meant for it', () => {
  const given = { env: { A: 'given' }, url: (spec) => ({ ...spec, transport: 'sse' }) };
  const overridden = (spec) => reachOf(spec).withOverrides(given, { A: 'inherited', B: 'inherited' }, '/p');
  expect(overridden(command)).toEqual({
    ...command,
    env: { API_KEY: SECRET, A: 'given', B: 'inherited' },
    cwd: '/p',
  });
  expect(overridden(url)).toEqual({ ...url, transport: 'sse' });
  expect(reachOf(overridden(url)).era).toBe('legacy');
});

test('only a command has a process of ours', () => {
  expect(commandOf(command)).toBe(command);
  expect(() => commandOf(url)).toThrow('this one has a URL');
});
