import fc from 'fast-check';
import { expect } from 'vitest';
import { findNeeded } from '../../electron/core/doctor/narrow-search';
import { test } from '../support/test.js';
import { specAsClient } from '../../electron/core/doctor/as-client';
import { narrow } from '../../electron/core/doctor/narrow';
import { CLIENTS } from '../../shared/clients/registry';
import { entriesIn } from '../../shared/configs/entries';

const NAMES = Array.from({ length: 100 }, (_, n) => `SETTING_${n}`);
const TERMINAL = Array.from({ length: 30 }, (_, n) => `XDG_${n}`);
const spec = (names, PATH, cwd) => ({
  command: 'node',
  args: ['server.js'],
  cwd,
  env: { PATH, ...Object.fromEntries(names.map((name) => [name, 'x'])) },
});
const narrowBy = (answers, stderr = []) =>
  narrow({
    works: spec([...TERMINAL, ...NAMES], '/a:/b:/c:/d', '/project'),
    fails: spec([], '/d', '/'),
    client: 'claude-desktop',
    stderr,
    trial: async ({ env }) => answers(env),
  });

test('any one variable of 100 is found in 10 launches, though PATH and folder differ too', async () => {
  for (const name of NAMES) {
    const { findings, launches } = await narrowBy((env) => name in env);
    expect(findings.map(({ title }) => title)).toEqual([`Needs ${name} (unconfirmed)`]);
    expect(launches).toBeLessThanOrEqual(10);
  }
});

test('a variable that stderr names is confirmed within those launches', async () => {
  const { findings, launches } = await narrowBy((env) => 'SETTING_7' in env, ['Set SETTING_7 and SETTING_8']);
  expect(findings).toMatchObject([{ title: 'Needs SETTING_7', cause: expect.stringMatching(/^It needs/) }]);
  expect(launches).toBeLessThanOrEqual(10);
});

test.for([1, 5, 30, 100])(
  'chance among %i differences is almost never confirmed as a cause',
  async (count) => {
    const items = Array.from({ length: count }, () => ({ weight: 1 }));
    let state = 1;
    const random = () => (state = (state * 48_271) % (2 ** 31 - 1)) / 2 ** 31;
    for (const odds of [0.2, 0.5, 0.7]) {
      let confirmed = 0;
      for (let run = 0; run < 2000; run++)
        if ((await findNeeded(items, async () => random() < odds, run % 2 === 0))?.isConfirmed) confirmed++;
      expect(confirmed / 2000, `It starts ${odds} of the time`).toBeLessThan(0.015);
    }
  },
);

test('no cause is named when it failed twice and has worked ever since', async () => {
  const items = NAMES.map(() => ({ weight: 1 }));
  expect(await findNeeded(items, async () => true, true)).toBeUndefined();
});

test('exactly the variables that are needed are named, whatever stderr suggests', async () => {
  const some = (minLength) => fc.subarray([...NAMES, ...TERMINAL], { minLength, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(some(1), some(0), async (names, mentioned) => {
      const { findings } = await narrowBy((env) => names.every((name) => name in env), mentioned);
      expect(findings[0].remedies[0].steps.map(({ name }) => name)).toEqual(names.toSorted());
    }),
  );
});

test.for([
  ['every other start works', (n) => n % 2 === 0],
  ['every other start fails', (n) => n % 2 === 1],
  ['every third start works', (n) => n % 3 === 0],
  ['it now always works', () => true],
  ['it works once it has warmed up', (n) => n > 3],
  ['it stops working', (n) => n < 4],
  ['it never works again', () => false],
])('no cause is named when %s', async ([, answers]) => {
  let launches = 0;
  const { findings } = await narrowBy(() => answers(launches++));
  expect(findings.map(({ rule }) => rule)).toEqual(['unsteady-start']);
});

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

test.for([
  ['claude-desktop', ['HOME', 'PATH'], '/'],
  ['claude-code', ['API_KEY', 'HOME', 'PATH', 'REGION'], '/project'],
  ['gemini-cli', ['HOME', 'PATH', 'REGION'], '/own'],
  ['codex', ['HOME', 'PATH'], '/own'],
])('%s passes on %j and starts in %s', async ([client, names, cwd]) => {
  const { spec } = await start(client, { cwd: '/own' });
  expect([Object.keys(spec.env).sort(), spec.cwd]).toEqual([names, cwd]);
});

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

test('references are expanded, emptied or left as the client does it', async () => {
  const args = ['${REGION}', '${NONE}', '${env:NONE}'];
  expect((await start('claude-code', { args })).spec.args).toEqual(['eu', '${NONE}', '${env:NONE}']);
  expect((await start('cursor', { args })).spec.args).toEqual(['${REGION}', '${NONE}', '']);
  await expect(start('vscode', { args: ['${input:key}'] })).rejects.toThrow('${input:key}');
});

test('a recorded start outweighs what is known of the client', async () => {
  const { spec, summary } = await start(
    'claude-desktop',
    {},
    { seen: { envNames: ['PATH', 'REGION'], cwd: process.cwd() } },
  );
  expect([Object.keys(spec.env), spec.cwd]).toEqual([['PATH', 'REGION'], process.cwd()]);
  expect(summary).toContain('last started it');
});

test('a name that an entry has asked for since the recorded start is passed on', async () => {
  const seen = { envNames: ['PATH'], cwd: process.cwd() };
  const { spec } = await start('codex', { env_vars: ['API_KEY'] }, { seen });
  expect(Object.keys(spec.env)).toEqual(['PATH', 'API_KEY']);
});

test('an unknown client is like the SDK, and the summary says so', async () => {
  const own = {
    entry: undefined,
    client: 'mine',
    spec: { command: 'node', args: [], env: SHELL },
    given: { A: '1' },
  };
  const { spec, summary } = await start('codex', {}, own);
  expect(spec.env).toEqual({ HOME: '/home/u', PATH: SHELL.PATH, A: '1' });
  expect(summary).toContain('not known');
});

test("an entry's PATH replaces the client's, but VS Code appends it", async () => {
  const pathFor = async (client) => (await start(client, { env: { PATH: '/own' } })).spec.env.PATH;
  expect(await pathFor('cursor')).toBe('/own');
  expect(await pathFor('vscode')).toMatch(/\/usr\/bin:(.+:)?\/own$/);
});
