import { describe, expect } from 'vitest';
import { devProject } from '../support/project.js';
import { isAlive } from '../support/sandbox.js';
import { storeIn } from '../support/store.js';
import { test } from '../support/test.js';

const WRAPPER = ['sh', '-c', '"$@"; exit', 'sh'];

/** Gives a tap whose client has closed stdin, and whose server is in the middle of saving. */
async function whileSaving(box, flags, wrapper = WRAPPER) {
  const store = storeIn(box);
  const finishSaving = store.pause('pause-exit-1');
  const client = await devProject(box, 'saves=exit', 'dies-on-term', 'logs').connect(flags, { wrapper });
  await client.call('add', { id: 1 });
  client.tap.stdin.end();
  const pid = await store.reached('ending', 1);
  // An answer from the tap shows that it has finished acting on the end of its input.
  await expect.poll(() => box.json(['ps'])).toHaveLength(1);
  return { tap: client.tap, store, pid, finishSaving };
}

describe('a server behind a wrapper, when its client leaves', () => {
  test.for([
    ['SIGTERM', []],
    ['SIGKILL', []],
    ['SIGTERM', ['--reload']],
  ])('saves and logs after %s has ended the tap %s', async ([signal, flags], { box }) => {
    const { tap, store, pid, finishSaving } = await whileSaving(box, flags);
    tap.kill(signal);
    expect((await tap.done).signal).toBe(signal);
    finishSaving();
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(store.onDisk()).toEqual([1]);
  });

  test('is not left for ever', async ({ box }) => {
    const { tap, pid } = await whileSaving(box, []);
    tap.kill('SIGTERM');
    await tap.done;
    expect(isAlive(pid)).toBe(true);
    await expect.poll(() => isAlive(pid)).toBe(false);
  });
});

test('a server with no wrapper is killed with its tap, as its client meant', async ({ box }) => {
  const { tap, pid } = await whileSaving(box, [], []);
  tap.kill('SIGKILL');
  await expect.poll(() => isAlive(pid), { timeout: 8000 }).toBe(false);
});

test('a server finds out that nobody reads, even after its input has ended', async ({ box }) => {
  const tap = box.tap(['sh', '-c', 'cat; exec yes'], { collect: [] });
  tap.stdin.end();
  tap.stdout.once('data', () => tap.stdout.destroy());
  expect((await tap.done).code).not.toBe(0);
});
