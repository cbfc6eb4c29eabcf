import { expect } from 'vitest';
import { test } from '../support/test.js';
import { specAsClient } from '../../electron/core/doctor/as-client';
import { CLIENTS } from '../../shared/clients/registry';
import { entriesIn } from '../../shared/configs/entries';

const SHELL = { HOME: '/home/u', PATH: '/nvm:/usr/bin', REGION: 'eu', API_KEY: 'k' };

function start(id, raw = {}, { platform = 'darwin', env = SHELL, ...more } = {}) {
  const source = {
    client: CLIENTS.find((client) => client.id === id),
    place: { scope: 'user', root: [] },
    file: '/c',
  };
  const [entry] = entriesIn(source, { s: { command: 'node', ...raw } });
  return specAsClient({
    client: id,
    entry,
    shell: { platform, home: '/home/u', env },
    folder: '/project',
    ...more,
  });
}

test('a client started from an icon has what a login shell exports and no more, except on Windows', async ({
  box,
}) => {
  box.write('.profile', 'export PATH=/from-profile:$PATH FROM_PROFILE=1');
  const terminal = { ...SHELL, HOME: box.home, SHELL: '/bin/sh' };
  const [desktop, editor] = await Promise.all(
    ['claude-desktop', 'vscode'].map(async (id) => (await start(id, {}, { env: terminal })).spec.env),
  );
  expect(desktop.PATH).toMatch(/^\/from-profile:(?!.*\/nvm)/);
  expect([desktop.FROM_PROFILE, editor.FROM_PROFILE, editor.REGION]).toEqual([undefined, '1', undefined]);
  const env = { Path: 'C:\\nvm', SystemRoot: 'D:\\Win', REGION: 'eu' };
  const { spec } = await start('claude-desktop', {}, { platform: 'win32', env });
  expect([spec.env, spec.cwd]).toEqual([{ Path: 'C:\\nvm', SystemRoot: 'D:\\Win' }, 'D:\\Win\\System32']);
});
