import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { commandIn, expectExactEnvironment, serversJson } from '../support/launcher.js';
import { fixture, NODE, ROOT, wire } from '../support/sandbox.js';
import { test } from '../support/test.js';
import { startDeck } from '../support/web-deck.js';

const read = (file) => readFileSync(file, 'utf8');
const CURSOR = '.cursor/mcp.json';

describe('attach and detach', () => {
  test('keep comments, BOM, line ends, mode and links, back up, and are idempotent', async ({ box }) => {
    const original =
      '\ufeff{\r\n\t// é\r\n\t"mcpServers": {\r\n\t\t"a": { "command": "node", "args": ["${env:X}"], },\r\n\t\t"web": { "url": "https://example.test" }\r\n\t}\r\n}';
    const target = box.write('dotfiles/mcp.json', original);
    chmodSync(target, 0o664);
    mkdirSync(join(box.home, '.cursor'));
    symlinkSync(target, join(box.home, CURSOR));

    expect((await box.cli(['attach', 'a', '--dry-run'])).stdout).toMatch(
      /^- .*"command": "node".*\n\+ .*mcpdeck-launcher/m,
    );
    expect([read(target), existsSync(join(box.home, '.local'))]).toEqual([original, false]);
    expect(await box.json(['attach', '--all'])).toMatchObject({
      changed: [{ name: 'a' }],
      skipped: [{ name: 'web', reason: expect.stringContaining('URL') }],
      notes: [expect.stringMatching(/^Cursor: /)],
    });
    const launcher = join(box.home, '.local/share/mcpdeck/mcpdeck-launcher');
    const attached = original.replace(
      '"node", "args": [',
      `"${launcher}", "args": ["--name=a", "--", "node", `,
    );
    expect(read(target)).toBe(attached);
    expect([statSync(target).mode & 0o777, lstatSync(join(box.home, CURSOR)).isSymbolicLink()]).toEqual([
      0o664,
      true,
    ]);
    const backups = readdirSync(join(box.data, 'backups'), { recursive: true }).map((path) =>
      join(box.data, 'backups', path),
    );
    expect(backups.filter((path) => statSync(path).isFile()).map(read)).toEqual([original]);
    expect(await box.json(['servers'])).toMatchObject([
      { name: 'a', client: 'cursor', command: 'node', args: ['${env:X}'], attached: true, url: null },
      { name: 'web', command: null },
    ]);

    expect([
      (await box.cli(['attach', 'a'])).code,
      (await box.cli(['attach', 'web'])).code,
      read(target),
    ]).toEqual([0, 1, attached]);
    for (let round = 0; round < 2; round++)
      expect([(await box.cli(['detach', 'a'])).code, read(target)]).toEqual([0, original]);
  });

  test("detach keeps the user's later edits, even with the data folder gone", async ({ box }) => {
    const original = serversJson({ a: ['node', 'old.js'] });
    const file = box.write(CURSOR, original);
    const edit = (text) => `// later\n${text.replace('old.js', 'new.js')}`;
    await box.cli(['attach', 'a']);
    box.write(CURSOR, edit(read(file)));
    rmSync(box.data, { recursive: true });
    await box.cli(['detach', '--all']);
    expect(read(file)).toBe(edit(original));
  });

  test("--all leaves a project's file alone unless it is named, and edits a shared one once", async ({
    box,
  }) => {
    const file = box.write('p/.mcp.json', serversJson({ a: ['node'] }));
    box.write('.copilot/mcp-config.json', '{}');
    const inProject = { cwd: join(box.home, 'p') };
    expect((await box.json(['attach', '--all'], inProject)).changed).toEqual([]);
    expect((await box.json(['attach', 'a'], inProject)).changed).toHaveLength(1);
    expect(commandIn(file, 'a').slice(1)).toEqual(['--name=a', '--', 'node']);
    expect(await box.json(['servers'], inProject)).toMatchObject([
      { client: 'claude-code', attached: true },
      { client: 'copilot-cli', attached: true },
    ]);
    // From anywhere: an uninstall must find every entry that was attached.
    expect((await box.json(['detach', '--all'])).changed).toHaveLength(1);
  });

  test.for([
    ['.lmstudio/mcp.json', '', 0o644, /does not document/],
    [CURSOR, '', 0o444, /read-only/],
    [CURSOR, '// caf\xe9\n', 0o644, /not UTF-8/],
  ])(
    '%s is not written, and the snippet is shown instead (%#)',
    async ([path, start, mode, reason], { box }) => {
      const bytes = Buffer.from(start + serversJson({ a: ['node'] }), 'latin1');
      const file = box.write(path, bytes, mode);
      expect((await box.json(['attach', 'a'])).skipped).toMatchObject([
        {
          reason: expect.stringMatching(reason),
          snippet: expect.stringContaining('["--name=a","--","node"]'),
        },
      ]);
      expect(readFileSync(file)).toEqual(bytes);
    },
  );

  test('a file that changed after the preview is not written, and an overwritten edit is noticed', async ({
    box,
  }) => {
    const file = box.write(CURSOR, serversJson({ a: ['node'] }));
    const { api } = await startDeck(box);
    const ids = (await api.configs()).servers.map(({ id }) => id);
    const { stamp } = await api.planAttach('attach', ids);
    const changed = serversJson({ a: ['node'], b: ['other'] });
    box.write(CURSOR, changed);
    await expect(api.applyAttach('attach', ids, stamp)).rejects.toMatchObject({ code: 'file-changed' });
    expect(read(file)).toBe(changed);

    await api.applyAttach('attach', ids, (await api.planAttach('attach', ids)).stamp);
    box.write(CURSOR, changed);
    await expect.poll(async () => (await api.state()).configs.overwritten).toBe(1);
    expect(await box.json(['servers'])).toMatchObject([
      { name: 'a', overwritten: true },
      { name: 'b', overwritten: false },
    ]);
  });

  test('no secret is printed', async ({ box }) => {
    const entry = {
      command: 'x',
      args: ['--token', 'flag-secret', 'db://u:url-secret@h'],
      env: { API_KEY: 'env-secret' },
    };
    box.write(
      CURSOR,
      JSON.stringify({
        mcpServers: {
          a: entry,
          b: { url: 'https://h/?api_key=query-secret', headers: { 'X-Api-Key': 'header-secret' } },
        },
        other: { password: 'short' },
      }),
    );
    for (const args of [['servers'], ['servers', '--json'], ['attach', 'a'], ['detach', 'a', '--json']]) {
      expect((await box.cli(args)).stdout).toMatch(/^(?![^]*(-secret|short))[^]*\[masked\]/);
    }
  });
});

describe('the launcher', () => {
  test('records, and gives the server exactly what the client gave', async ({ box }) => {
    const file = box.write(CURSOR, serversJson({ a: fixture() }));
    await box.cli(['attach', 'a']);
    await expectExactEnvironment(box, commandIn(file, 'a'));
    expect(await box.json(['sessions'])).toMatchObject([
      { name: 'a', messages: 2 },
      { name: 'a', messages: 2 },
    ]);
  });

  test.for(['app', 'data'])('simply runs the server once the %s is gone', async (gone, { box }) => {
    const file = box.write(CURSOR, serversJson({ a: fixture() }));
    cpSync(join(ROOT, 'dist'), join(box.home, "it's an app"), { recursive: true });
    await box.spawn([NODE, join(box.home, "it's an app/cli.cjs"), 'attach', 'a']).done;
    rmSync(gone === 'app' ? join(box.home, "it's an app") : box.data, { recursive: true });
    await expectExactEnvironment(box, commandIn(file, 'a'));
    expect(existsSync(join(box.data, 'sessions'))).toBe(false);

    // The app, installed somewhere else, takes the launcher over when it starts.
    await startDeck(box);
    await expect.poll(() => read(commandIn(file, 'a')[0])).toContain(join(ROOT, 'dist'));
    await wire(box.spawn(commandIn(file, 'a'))).call('about');
    await expect.poll(() => box.json(['ps'])).toMatchObject([{ name: 'a', control: 'attached' }]);
  });
});

describe("a client's server as a target", () => {
  const about = async (box, args, options) =>
    JSON.parse((await box.cli(['call', 'about', ...args], options)).stdout);

  test('runs by name, without the tap and with its variables read live', async ({ box }) => {
    box.write(CURSOR, serversJson({ a: fixture('${env:LIVE}') }));
    await box.cli(['attach', 'a']);
    expect((await about(box, ['a'], { env: { LIVE: 'now' } })).argv).toEqual(['now']);
    expect(await box.json(['sessions'])).toMatchObject([{ control: 'launched' }]);
    expect(await box.json(['list', 'a'])).toMatchObject({ error: { code: 'missing-variable' } });
  });

  test('is refused while its definitions differ', async ({ box }) => {
    box.write(CURSOR, serversJson({ a: fixture('one'), same: fixture() }));
    box.write('.gemini/settings.json', serversJson({ a: fixture('two'), same: fixture() }));
    expect(await box.json(['list', 'a'])).toMatchObject({ error: { code: 'ambiguous' } });
    expect((await about(box, ['--client', 'gemini-cli', 'a'])).argv).toEqual(['two']);
    expect((await about(box, ['same'])).argv).toEqual([]);
  });

  test("from a project's file runs only once named or trusted, and trust lapses with a change", async ({
    box,
  }) => {
    const file = box.write('p/.mcp.json', serversJson({ a: fixture('one') }));
    const inProject = { cwd: join(box.home, 'p') };
    const refusal = { error: { code: 'not-trusted', message: expect.stringContaining('server.cjs') } };
    expect(await box.json(['list', 'a'], inProject)).toMatchObject(refusal);
    expect((await about(box, ['--config', file, 'a'])).cwd).toBe(inProject.cwd);

    const deck = await startDeck(box);
    await deck.api.setFolder(inProject.cwd, true);
    const [{ id, fingerprint }] = (await deck.api.configs()).servers;
    await expect(deck.api.startConfigured(id, 'unseen')).rejects.toMatchObject({ code: 'not-trusted' });
    await deck.api.startConfigured(id, fingerprint);
    const view = await deck.until('a', { control: 'launched', health: { level: 'ok' } });
    expect((await about(box, ['a'], inProject)).argv).toEqual(['one']);
    expect(read(join(box.data, 'settings.json'))).not.toContain('server.cjs');

    box.write('p/.mcp.json', serversJson({ a: fixture('two') }));
    expect(await box.json(['list', 'a'], inProject)).toMatchObject(refusal);
    await expect(deck.api.restart(view.id)).rejects.toMatchObject({ code: 'not-trusted' });
  });
});
