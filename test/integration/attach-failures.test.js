import {
  chmodSync,
  chownSync,
  cpSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { windowsLauncher } from '../../electron/core/discovery/edits/launcher-scripts';
import { TapCheck } from '../../electron/core/discovery/edits/tap-check';
import { commandIn, serversJson } from '../support/launcher.js';
import { ownMounts } from '../support/mounts.js';
import { CLI, NODE, ROOT } from '../support/sandbox.js';
import { test } from '../support/test.js';

const CURSOR = '.cursor/mcp.json';
const GEMINI = '.gemini/settings.json';
const KIRO = '.kiro/settings/mcp.json';
const ORIGINAL = serversJson({ a: ['node'] });
/** Fills a page of a tmpfs, so that growing takes another. */
const ONE_PAGE = ORIGINAL.padEnd(4096);

const read = (file) => readFileSync(file, 'utf8');
const namesOf = (entries) => entries.map(({ name }) => name).sort();

function writeOthers(box) {
  box.write(GEMINI, serversJson({ b: ['node'] }));
  box.write(KIRO, serversJson({ c: ['node'] }));
}

describe('a file that cannot be replaced is edited in place', () => {
  test('with a hard link, once for both clients', async ({ box }) => {
    const file = box.write(CURSOR, ORIGINAL, 0o640);
    const link = join(box.home, GEMINI);
    mkdirSync(dirname(link));
    linkSync(file, link);
    expect(await box.cli(['attach', '--all'])).toMatchObject({ code: 0 });
    expect(commandIn(link, 'a').slice(1)).toEqual(['--name=a', '--', 'node']);
    expect(await box.cli(['detach', '--all'])).toMatchObject({ code: 0 });
    const { nlink, mode } = statSync(file);
    expect([read(file), read(link), nlink, mode & 0o777]).toEqual([ORIGINAL, ORIGINAL, 2, 0o640]);
  });

  test.for(['writable', 'read-only'])('bind-mounted, in a %s folder', async (folder, { box }) => {
    const source = box.write('source.json', ORIGINAL);
    const file = box.write(CURSOR, '');
    const { run, cli } = await ownMounts(box);
    if (folder === 'read-only') await run('mount', '--bind', '-o', 'ro', dirname(file), dirname(file));
    await run('mount', '--bind', source, file);
    expect(await cli(['attach', 'a'])).toMatchObject({ code: 0 });
    expect(read(source)).toContain('mcpdeck-launcher');
    expect(await cli(['detach', 'a'])).toMatchObject({ code: 0 });
    expect([read(source), readdirSync(dirname(file))]).toEqual([ORIGINAL, ['mcp.json']]);
  });

  test.runIf(process.getuid?.() === 0)(
    "another user's, whose owner we cannot give to a new file",
    async ({ box }) => {
      const file = box.write(CURSOR, ORIGINAL);
      chownSync(file, 1234, 1234);
      await box.spawn(['setpriv', '--bounding-set=-chown', NODE, CLI, 'attach', 'a']).done;
      expect([read(file), statSync(file)]).toMatchObject([
        expect.stringContaining('mcpdeck-launcher'),
        { uid: 1234, gid: 1234 },
      ]);
    },
  );
});

describe('a file that cannot be written stops no other, and is reported', () => {
  test('read-only', async ({ box }) => {
    const file = box.write(CURSOR, ORIGINAL);
    writeOthers(box);
    const { run, cli, json } = await ownMounts(box);
    await run('mount', '--bind', '-o', 'ro', file, file);
    expect(await cli(['attach', '--all'])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Attached 2 servers[^]*Not attached: a, in .*mcp\.json/),
    });
    await box.cli(['attach', 'a']);
    await run('mount', '--bind', '-o', 'ro', file, file);
    const detached = await json(['detach', '--all']);
    expect(detached).toMatchObject({ code: 1, skipped: [{ name: 'a', blocked: true }] });
    expect(namesOf(detached.changed)).toEqual(['b', 'c']);
  });

  test.for(['alone', 'with a hard link'])('on a full disk, %s', async (how, { box }) => {
    const { smallDisk, seen, fill, cli, json } = await ownMounts(box);
    const folder = join(box.home, '.cursor');
    await smallDisk(folder);
    const file = seen(join(box.home, CURSOR));
    writeFileSync(file, ONE_PAGE);
    if (how !== 'alone') linkSync(file, seen(join(folder, 'link')));
    writeOthers(box);
    const filler = fill(folder);
    const before = readdirSync(dirname(file));

    const attached = await json(['attach', '--all', '--reload']);
    expect(attached).toMatchObject({
      code: 2,
      failed: [
        { name: 'a', reason: expect.stringMatching(/mcp\.json is unchanged, because the disk is full/) },
      ],
      error: { code: 'write-failed' },
    });
    expect(namesOf(attached.changed)).toEqual(['b', 'c']);
    expect(Object.keys(JSON.parse(read(join(box.data, 'settings.json'))).reload).sort()).toEqual([
      'b <node>',
      'c <node>',
    ]);
    expect([read(file), readdirSync(dirname(file))]).toEqual([ONE_PAGE, before]);
    expect((await json(['servers'])).find(({ name }) => name === 'a')).toMatchObject({ overwritten: false });

    await cli(['detach', 'b']);
    expect(await cli(['attach', '--all'])).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/Attached 1 server\.\nWrote .*settings\.json[^]*Not attached: a/),
      stderr: expect.stringContaining('the disk is full'),
    });
    rmSync(filler);
    expect(await json(['attach', '--all'])).toMatchObject({ code: 0, changed: [{ name: 'a' }] });
  });

  test('with the data folder full, no config changes and no backup is cut short', async ({ box }) => {
    const file = box.write(CURSOR, ORIGINAL);
    const { smallDisk, seen, fill, json } = await ownMounts(box);
    await smallDisk(box.data);
    await json(['attach', 'a']);
    const attached = read(file);
    writeOthers(box);
    fill(box.data);
    expect(await json(['detach', 'a'])).toMatchObject({
      code: 2,
      failed: [{ reason: expect.stringMatching(/backup could not be saved.*the disk is full/) }],
    });
    expect(await json(['attach', 'b'])).toMatchObject({ code: 2, changed: [], failed: [{ name: 'b' }] });
    expect([read(file), read(join(box.home, GEMINI))]).toEqual([attached, serversJson({ b: ['node'] })]);
    const backups = seen(join(box.data, 'backups'));
    const kept = readdirSync(backups, { recursive: true }).filter((path) => path.includes('/'));
    expect(kept.map((path) => read(join(backups, path)))).toEqual([ORIGINAL]);
  });
});

describe('an attached entry that does not start the tap', () => {
  test.for([
    ['runtime', 'Not recorded'],
    ['app', 'Not recorded'],
    ['data folder', 'Not recorded'],
    ['launcher', 'Cannot start'],
  ])('is told and repaired, once the %s is gone', async ([gone, status], { box }) => {
    const file = box.write(CURSOR, ORIGINAL);
    const app = join(box.home, "it's an app");
    const runtime = join(box.home, 'old node');
    cpSync(join(ROOT, 'dist'), app, { recursive: true });
    cpSync(NODE, runtime);
    await box.spawn([runtime, join(app, 'cli.cjs'), 'attach', 'a']).done;
    expect(await box.json(['servers'])).toMatchObject([{ attached: true, tapProblem: null }]);

    const path = { runtime, app, 'data folder': box.data, launcher: commandIn(file, 'a')[0] }[gone];
    rmSync(path, { recursive: true });
    const { stdout } = await box.cli(['servers']);
    for (const part of [status, `${gone} `, path, 'mcpdeck attach a --client cursor'])
      expect(stdout).toContain(part);
    expect(stdout).not.toContain('Attached');
    expect((await box.json(['doctor'])).findings).toMatchObject([{ rule: 'broken-tap' }]);
    expect((await box.cli(['attach', 'a', '--client', 'cursor'])).stdout).toContain(
      'Wrote the launcher again',
    );
    expect((await box.cli(['servers'])).stdout).toContain('Attached');
  });

  test('is to be attached afresh if it names another launcher, or a CLI that is gone', async ({ box }) => {
    const other = join(box.home, 'mcpdeck-launcher');
    box.write(
      CURSOR,
      serversJson({
        a: [other, '--', 'node'],
        b: [NODE, join(box.home, 'dist/cli.cjs'), 'tap', '--', 'node'],
        c: ['mcpdeck', 'tap', '--', 'node'],
      }),
    );
    const broken = { tapProblem: { startsServer: false, isRepairable: false } };
    expect(await box.json(['servers'])).toMatchObject([broken, broken, { tapProblem: null }]);
    expect((await box.cli(['servers'])).stdout).toContain(
      'mcpdeck detach a --client cursor && mcpdeck attach a',
    );
  });

  test("is told from Windows' launcher too", ({ box }) => {
    const data = join(box.home, '100% gone');
    const script = windowsLauncher({ runtime: NODE, cli: CLI, app: CLI, data });
    const launcher = box.write('mcpdeck-launcher.cmd', script, 0o700);
    const raw = { command: 'cmd.exe', args: ['/d', '/c', 'call', launcher, '--', 'node'] };
    expect(new TapCheck(launcher).problemOf({ attached: true, raw })).toEqual({
      reason: `The data folder ${data} is gone`,
      startsServer: true,
      isRepairable: true,
    });
  });
});

describe('no all-clear passes over what could not be read', () => {
  test.for([
    ['a syntax error', (text) => `${text}}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['an invalid entry', (text) => text.replace('"node"', '"node", {}')],
    ['a hand-written tap', () => `${serversJson({ a: ['mcpdeck', 'tap', '--', 'node'] })}}`],
  ])('detach --all, with %s', async ([, damage], { box }) => {
    const file = box.write(CURSOR, ORIGINAL);
    await box.cli(['attach', 'a']);
    box.write(CURSOR, damage(read(file)));
    expect(await box.cli(['detach', '--all'])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/mcp\.json still names the tap[^]*Keep the launcher/),
    });
    expect((await box.json(['detach', '--all'])).maybeAttached).toMatchObject([{ file, namesTap: true }]);
  });

  test('detach --all, with a file that was attached through --config', async ({ box }) => {
    const file = box.write('elsewhere.json', ORIGINAL);
    await box.cli(['attach', 'a', '--config', file]);
    expect((await box.json(['detach', '--all'])).maybeAttached).toMatchObject([{ file }]);
    expect(await box.json(['detach', '--all', '--config', file])).toMatchObject({
      changed: [{ name: 'a' }],
      maybeAttached: [],
    });
  });

  test.runIf(process.getuid?.() === 0)(
    'detach --all, with a file or folder that is closed to us',
    async ({ box }) => {
      const file = box.write(CURSOR, ORIGINAL);
      await box.cli(['attach', 'a']);
      const unprivileged = ['setpriv', '--bounding-set=-dac_override,-dac_read_search', NODE, CLI];
      for (const closed of [file, dirname(file)]) {
        chmodSync(closed, 0);
        expect(await box.spawn([...unprivileged, 'detach', '--all']).done).toMatchObject({
          code: 1,
          stdout: expect.stringContaining('may still name the tap. It cannot be read: permission is denied'),
        });
      }
    },
  );

  test('the other commands, with a broken file that does not name the tap', async ({ box }) => {
    box.write(CURSOR, '{ oops');
    box.write('.mcpdeck/sessions', '');
    expect(await box.cli(['detach', '--all'])).toMatchObject({ code: 0 });
    for (const args of [['servers'], ['ps'], ['attach', '--all']])
      expect((await box.cli(args)).stdout).toContain('1 config could not be read');
    expect((await box.cli(['detach', 'a'])).stderr).toContain('No config that could be read has');
    expect((await box.cli(['sessions'])).stdout).toBe('No recording could be read.\n');
  });
});
