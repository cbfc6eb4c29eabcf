import { existsSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { controlAddress } from '../../electron/core/os/control-socket';
import { ownMounts } from '../support/mounts.js';
import { CLI, fixture, isAlive, NODE, ROOT, wire } from '../support/sandbox.js';
import { test } from '../support/test.js';
import { startDeck } from '../support/web-deck.js';

const TAP = [CLI, 'tap', '--name', 'dev', '--', ...fixture()];
const UNANSWERED = { health: 'unknown', reason: 'Its supervisor does not answer' };

async function startTap(box, runtime = [NODE]) {
  const tap = box.spawn([...runtime, ...TAP]);
  await wire(tap).initialize();
  await expect.poll(() => box.json(['ps'])).toMatchObject([{ health: 'ok' }]);
  const [{ session, pid }] = await box.json(['ps']);
  const socket = controlAddress(session);
  box.defer(() => rmSync(socket, { force: true }));
  return { tap, session, pid, socket, marker: join(box.data, 'live', session) };
}

const remove = (box, session) => box.json(['sessions', session, '--delete', '--yes', '--force']);

test('an instance whose socket was removed stays listed and controllable', async ({ box }) => {
  const { tap, session, socket } = await startTap(box);
  rmSync(socket);
  expect(await remove(box, session)).toMatchObject({ error: { code: 'live' } });
  expect(await box.json(['restart', 'dev'])).toMatchObject([{ session, restarted: true }]);
  rmSync(socket);
  await box.cli(['stop', 'dev']);
  await tap.done;
  expect([existsSync(socket), await remove(box, session)]).toMatchObject([false, { deleted: [session] }]);
});

test("so does one of the app's", async ({ box }) => {
  const deck = await startDeck(box);
  await deck.launch('own', fixture());
  const { id } = await deck.until('own', { health: { level: 'ok' } });
  rmSync(controlAddress(id));
  expect(await box.json(['restart', 'own'])).toMatchObject([{ session: id, restarted: true }]);
});

test("so does one whose socket's folder was removed", async ({ box }) => {
  const { run, inside, json, seen } = await ownMounts(box);
  const tmp = join(box.home, 'tmp');
  await run('mkdir', tmp);
  await run('mount', '-t', 'tmpfs', 'tmp', tmp);
  for (const needed of [box.home, ROOT, dirname(NODE)].filter((path) => path.startsWith('/tmp/'))) {
    await run('mkdir', '-p', needed.replace('/tmp', tmp));
    await run('mount', '--bind', needed, needed.replace('/tmp', tmp));
  }
  await run('mount', '--rbind', tmp, '/tmp');
  await wire(box.spawn(inside([NODE, ...TAP]))).initialize();
  await expect.poll(() => json(['ps'])).toHaveLength(1);
  const folder = readdirSync(seen('/tmp')).find((name) => /^mcpdeck-\d+$/.test(name));
  rmSync(seen(`/tmp/${folder}`), { recursive: true });
  expect((await json(['restart', 'dev']))[0]).toMatchObject({ restarted: true });
});

test('a suspended tap is listed, and its session is neither deleted nor pruned', async ({ box }) => {
  const { tap, session, pid, socket, marker } = await startTap(box);
  box.defer(() => tap.kill('SIGCONT'));
  tap.kill('SIGSTOP');
  expect(await box.json(['ps'])).toMatchObject([{ session, pid, ...UNANSWERED }]);
  rmSync(socket);
  const deck = await startDeck(box);
  await deck.until('dev', { live: true, health: { rule: 'unanswered' } });
  tap.kill('SIGCONT');
  await deck.until('dev', { health: { level: 'ok' } });

  tap.kill('SIGSTOP');
  rmSync(socket);
  rmSync(marker);
  expect(await remove(box, session)).toMatchObject({ error: { code: 'live' } });
  truncateSync(join(box.data, `sessions/${session}.ndjson`), 2 ** 21);
  expect(await box.json(['sessions', '--total-limit', '1'])).toMatchObject({ pruned: [] });
});

test('a tap that never listens again, as those of 0.1.0, is listed and can be stopped', async ({ box }) => {
  const deaf = box.write(
    'deaf.cjs',
    `const { on } = process;
    process.on = (name, listener) => (name === 'SIGURG' ? process : on.call(process, name, listener));`,
  );
  const { tap, session, pid, socket } = await startTap(box, [NODE, '--require', deaf]);
  rmSync(socket);
  const [listed, removal, [restart]] = await Promise.all([
    box.json(['ps']),
    remove(box, session),
    box.json(['restart', 'dev']),
  ]);
  expect(listed).toMatchObject([{ session, pid, control: 'attached', ...UNANSWERED }]);
  expect([removal.error.code, restart.error.code]).toEqual(['live', 'no-answer']);
  expect((await box.cli(['stop', 'dev'])).code).toBe(0);
  await tap.done;
  expect(isAlive(pid)).toBe(false);
});

test.for(['left', 'removed'])(
  'a killed tap has ended, also with its PID in use again and its socket %s',
  async (fate, { box }) => {
    const other = box.spawn(['cat']);
    const { tap, session, pid, socket, marker } = await startTap(box);
    tap.kill('SIGKILL');
    await expect.poll(() => isAlive(tap.pid) || isAlive(pid)).toBe(false);
    if (fate === 'removed') rmSync(socket);
    writeFileSync(marker, String(other.pid));
    expect(await remove(box, session)).toMatchObject({ deleted: [session] });
    expect([await box.json(['ps']), existsSync(marker), existsSync(socket)]).toEqual([[], false, false]);
  },
);
