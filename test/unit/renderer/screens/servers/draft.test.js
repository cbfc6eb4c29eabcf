import { expect, test } from 'vitest';
import { fromDraft, toDraft } from '../../../../../renderer/screens/servers/draft';

const command = {
  name: 'db',
  autostart: true,
  command: 'node',
  args: ['a b', '', `it's "x"`, 'C:\\dir'],
  env: { KEY: ' two\nlines ' },
  cwd: '/srv',
};
const url = {
  name: 'web',
  autostart: false,
  url: 'https://example.com/mcp',
  headers: { Authorization: 'Bearer x' },
};
const pair = (name, value) => ({ name, value });

test.each([
  command,
  url,
  {
    ...url,
    transport: 'sse',
    caFile: '/ca.pem',
    acceptSelfSigned: true,
    healthUrl: 'https://example.com/up',
  },
])('an untouched form gives back its server (%#)', (server) => {
  expect(fromDraft(toDraft(server))).toEqual(server);
});

test('names are trimmed, and empty rows and fields are left out', () => {
  const draft = { ...toDraft(command), name: ' db ', cwd: ' ', variables: [pair(' A ', ''), pair('', '')] };
  expect(fromDraft(draft)).toEqual({ ...command, cwd: undefined, env: { A: '' } });
});

test('two rows with one name are refused', () => {
  const twice = [pair('A', '1'), pair('A ', '2')];
  expect(() => fromDraft({ ...toDraft(command), variables: twice })).toThrow(
    'Two variables have the same name',
  );
  expect(() => fromDraft({ ...toDraft(url), headers: twice })).toThrow('Two headers have the same name');
});
