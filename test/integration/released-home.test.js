import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { describe, expect } from 'vitest';
import { chat, project, textOf, toolChanges } from '../support/namesakes.js';
import { unpackReleasedHome } from '../support/released-home.js';
import { test as base } from '../support/test.js';
import { startDeck } from '../support/web-deck.js';

const test = base.extend({
  box: async ({ box }, use) => {
    unpackReleasedHome(box);
    await use(box);
  },
});
const CONFIG = '.cursor/mcp.json';
const within = (box, folder) => ({ cwd: join(box.home, folder) });
const idOf = (box, name, folder = name) => `${name} <${join(box.home, folder)}>`;
const formatOf = (box) => parse(textOf(box.data, 'settings.json')).format;

function startEntry(box, folder, name, options) {
  const { command, args } = parse(textOf(box.home, folder, CONFIG)).mcpServers[name];
  return chat(box, [command, ...args], { ...within(box, folder), ...options });
}

describe.skipIf(process.platform === 'win32')('a home folder written by bf5f432', () => {
  test('has its servers, sessions, import, export and snapshot', async ({ box }) => {
    const [servers, sessions] = await Promise.all([box.json(['servers']), box.json(['sessions'])]);
    expect(servers.map(({ name, attached, url }) => [name, url ?? attached]).sort()).toEqual([
      ['db', true],
      ['db', true],
      ['notes', true],
      ['orders', false],
      ['remote', 'https://mcp.example.test/mcp'],
    ]);
    expect(sessions.map(({ name, control, messages }) => `${name} ${control} ${messages}`).sort()).toEqual([
      ...Array(4).fill('db attached 7'),
      'db launched 11',
      ...Array(2).fill('notes attached 7'),
      'orders launched 14',
      'orders launched 7',
    ]);
    expect(sessions.filter(({ live }) => live)).toEqual([]);
    expect(sessions.filter(({ imported }) => imported)).toMatchObject([{ name: 'notes' }]);
    const pinned = sessions.filter(({ pinned }) => pinned);
    expect(pinned).toMatchObject([{ label: 'First try' }]);
    const lines = await box.log(pinned[0].id);
    expect(lines.flatMap(({ message }) => message?.params?.name ?? [])).toEqual(['orders']);
    expect(await toolChanges(box, [pinned[0].id, 'export.ndjson'])).toEqual(['+refunds']);
    expect(await toolChanges(box, ['snapshot.json', 'orders'])).toEqual([]);
  });

  test.for([
    ['shop', 'db', ['+refunds']],
    ['blog', 'db', ['+comments']],
    ['', 'notes', ['+tag']],
  ])('compares with the history of its own server: %s %s', async ([folder, name, changes], { box }) => {
    const args = [`${name}@prev`, name, '--config', join(box.home, folder, CONFIG)];
    expect(await toolChanges(box, args, within(box, folder))).toEqual(changes);
  });

  test('gives an inventory whose recording is gone to the namesake that it is most like', async ({ box }) => {
    // These are the first of each project.
    const folder = join(box.data, 'sessions');
    for (const file of readdirSync(folder).sort().slice(0, 2)) rmSync(join(folder, file));
    const { api } = await startDeck(box);
    for (const name of ['shop', 'blog'])
      expect((await api.history(idOf(box, 'db', name))).entries).toMatchObject([{ tools: 1 }, { tools: 2 }]);
  });

  // An import has only a name, and `serverOfHistory` takes that for the server, so namesakes' histories are mixed.
  test('compares an export with the history of the server that the name picks', async ({ box }) => {
    const args = ['db@prev', join(box.home, 'export.ndjson')];
    expect(await toolChanges(box, args, within(box, 'shop'))).toEqual(['+refunds']);
  });

  test('shows each server its own history and settings in the window', async ({ box }) => {
    const { api } = await startDeck(box);
    const [shop, blog, orders] = [idOf(box, 'db', 'shop'), idOf(box, 'db', 'blog'), idOf(box, 'orders')];
    const changesOf = async (id) => (await api.history(id)).entries.map(({ summary }) => summary.join());
    await expect.poll(() => changesOf(shop)).toEqual(['', expect.stringMatching(/^`refunds`[^`]*$/)]);
    expect(await changesOf(blog)).toEqual(['', expect.stringMatching(/^`comments`[^`]*$/)]);
    // The session of the first was deleted.
    expect((await api.history(idOf(box, 'notes'))).entries).toMatchObject([
      { label: 'Before tags', tools: 1 },
      { tools: 2 },
    ]);

    await expect.poll(() => formatOf(box)).toBe(2);
    expect(await api.bench({ own: 'orders' })).toMatchObject({
      persona: { name: 'my-client', era: 'legacy', elicitation: false },
      saved: [{ label: 'Order 7', arguments: '{"id":7}' }],
    });
    expect(await api.pastCalls(orders)).toMatchObject([{ name: 'get_order' }]);
    expect(await api.extraVariables(orders)).toEqual({ DATABASE_URL: 'orders.sqlite' });
    expect(await api.reloadSettings(orders)).toMatchObject({ on: false, build: 'echo orders' });
    // That release gave what was set under a name to both of these.
    for (const id of [shop, blog])
      expect(await api.reloadSettings(id)).toMatchObject({ on: true, watch: ['server.cjs'], drainMs: 4000 });
    expect(await api.recordsPayloads('notes')).toBe(false);
    expect((await api.state()).preferences).toMatchObject({ theme: 'dark', tray: false });
    expect(parse(textOf(box.data, 'settings.json'))).toMatchObject({
      muted: { [orders]: ['text-on-stdout'], 'remote <https://mcp.example.test>': ['not-json-rpc'] },
      recording: { sessionMiB: 20, totalMiB: 300 },
    });
    const { servers } = await api.configs();
    const trustIn = (folder) => servers.find(({ project }) => project === join(box.home, folder)).needsTrust;
    expect([trustIn('shop'), trustIn('blog')]).toEqual([false, true]);
  });

  test('starts an old entry with its settings, before the migration and after it', async ({ box }) => {
    async function expectSettings(builds) {
      const during = async () => expect((await box.cli(['restart', 'db'])).code).toBe(0);
      const answer = await startEntry(box, 'shop', 'db', { during });
      expect(answer).toEqual({ folder: 'shop', database: 'db.sqlite' });
      expect(textOf(box.home, 'shop/dist.log').split('built').length).toBeGreaterThan(builds);
    }
    await startEntry(box, '', 'notes');
    const recorded = JSON.stringify(await box.log('notes'));
    expect(recorded).toContain('tools/call');
    expect(recorded).not.toContain('folder');
    expect(formatOf(box)).toBe(1);
    await expectSettings(1);

    expect((await box.cli(['list', 'orders'])).code).toBe(0);
    expect(formatOf(box)).toBe(2);
    expect(textOf(box.data, 'settings.json')).toContain('// The servers that I work on\n');
    await expectSettings(2);
  });

  test.for(['db', 'notes'])('gives nothing to a %s that is added later', async (name, { box }) => {
    const later = project(box, 'later', ['other']);
    await box.cli(['add', name, '--', ...later.command]);
    const { api, until } = await startDeck(box);
    await api.start(name);
    const { serverId } = await until(name, { own: true, session: { counts: { tools: 1 } } });
    expect(await api.extraVariables(serverId)).toEqual({});
    expect((await api.reloadSettings(serverId)).build).toBeUndefined();
    expect((await api.bench({ own: name })).saved).toEqual([]);
    expect(await api.pastCalls(serverId)).toEqual([]);
    await expect.poll(async () => (await api.history(serverId)).entries).toMatchObject([{ tools: 1 }]);
    expect(existsSync(join(later.folder, 'dist.log'))).toBe(false);
  });

  test('gives back the original bytes on detaching', async ({ box }) => {
    expect((await box.json(['detach', '--all'])).changed).toHaveLength(3);
    for (const folder of ['', 'shop', 'blog'])
      expect(textOf(box.home, folder, CONFIG)).toBe(textOf(box.home, `originals/${folder || 'user'}.json`));
    expect(readdirSync(join(box.data, 'attachments'))).toEqual([]);
  });
});
