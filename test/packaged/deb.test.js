import { copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { deckPage } from '../e2e/deck-page.js';
import {
  connect,
  eventually,
  expectEcho,
  expectMainJob,
  expectOpensWindow,
  openPackagedWindow,
  outputOf,
} from '../support/installed.js';
import { commandIn, serversJson, withPty } from '../support/launcher.js';
import { NODE, real, ROOT } from '../support/sandbox.js';
import { test } from '../support/test.js';

const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const OVERLAYS = `for folder in usr etc var; do
  mkdir -p layers/$folder/upper layers/$folder/work
  mount -t overlay -o "lowerdir=/$folder,upperdir=$PWD/layers/$folder/upper,workdir=$PWD/layers/$folder/work" overlay /$folder
done
rm -f /usr/bin/node /usr/bin/nodejs /usr/local/bin/node
echo ready
exec cat`;

/** Gives what goes before a command to run it on a throwaway copy of this system, which has no Node. */
async function systemWithoutNode(box) {
  const holder = box.spawn(['unshare', '--mount', '--propagation=private', 'sh', '-ec', OVERLAYS]);
  await expect.poll(() => holder.text('stdout') + holder.text('stderr')).toBe('ready\n');
  return ['nsenter', `--target=${holder.pid}`, '--mount', `--wd=${box.home}`];
}

test('the deb installs and works with no Node, and a server outlives it', async ({ box, skip }) => {
  skip(process.platform !== 'linux' || process.getuid() !== 0, 'dpkg needs Linux and root');
  box.env.PATH = SYSTEM_PATH;
  const inside = await systemWithoutNode(box);
  const run = (...command) => outputOf(box, [...inside, ...command]);
  const json = async (...args) => JSON.parse(await run('mcpdeck', ...args, '--json'));

  // The server brings a runtime of its own, as a compiled one would.
  mkdirSync(join(box.home, 'server'));
  const server = [join(box.home, 'server/runtime'), real('everything')[1]];
  copyFileSync(NODE, server[0]);

  const folder = join(ROOT, 'out/make/deb', process.arch);
  const install = ['sh', '-c', 'dpkg --install "$0" || apt-get install -fy --no-install-recommends'];
  await outputOf(box, [...inside, ...install, join(folder, readdirSync(folder)[0])], {
    env: { DEBIAN_FRONTEND: 'noninteractive' },
  });
  expect(await run('dpkg', '--status', 'mcpdeck')).toContain('Status: install ok installed');
  expect(await run('sh', '-lc', 'command -v node || command -v mcpdeck')).toBe('/usr/bin/mcpdeck\n');
  await expectOpensWindow(box, [...inside, 'mcpdeck']);

  const config = box.write('.cursor/mcp.json', serversJson({ everything: server }));
  await run('mcpdeck', 'attach', 'everything');
  const attached = commandIn(config, 'everything');
  expect(readFileSync(attached[0], 'utf8')).toContain('/usr/lib/mcpdeck/mcpdeck');

  const [, exec] = /^Exec=(.*)$/m.exec(await run('cat', '/usr/share/applications/mcpdeck.desktop'));
  const { app, page } = await openPackagedWindow(box, [...inside, exec]);
  const client = await connect(box, [...inside, ...withPty(attached)]);
  await expectEcho(client, 'through the packaged tap');

  const deck = deckPage(page);
  await eventually(deck.row('everything')).toContainText(/Attached.*Running/is);
  await deck.open('everything', 'Traffic');
  await eventually(deck.options('Traffic').filter({ hasText: 'through the packaged tap' })).toBeVisible();
  const [{ id }] = await json('sessions');
  const [first] = (await run('mcpdeck', 'log', id, '--json')).split('\n');
  expect(JSON.parse(first).event).toMatchObject({ type: 'spawn', stderr: 'pty' });
  await deck.screen('Overview');
  await expectMainJob(page, server);
  app.kill();
  await app.done;

  await run('dpkg', '--purge', 'mcpdeck');
  await run('sh', '-c', '! test -e /usr/lib/mcpdeck && ! command -v mcpdeck');
  await expectEcho(client, 'still connected');
  await expectEcho(await connect(box, [...inside, ...attached]), 'started again');
}, 300_000);
