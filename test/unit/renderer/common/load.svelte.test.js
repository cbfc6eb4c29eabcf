/* global $state */
import { expect, test } from 'vitest';
import { heldCalls, mounted, settle } from '../page.svelte.js';
import { load } from '../../../../renderer/common/load.svelte';

function loading() {
  const input = $state({ id: 1 });
  const { calls, call } = heldCalls();
  return { input, calls, loaded: mounted(() => load(() => (input.id ? call(input.id) : undefined))) };
}

test('the old value stays until a newer one comes, and a late answer is dropped', async () => {
  const { input, calls, loaded } = loading();
  expect(loaded.settled).toBe(false);
  calls[0].resolve('one');
  for (const id of [2, 3]) {
    input.id = id;
    await settle();
  }
  expect(loaded.value).toBe('one');
  calls[2].resolve('three');
  calls[1].resolve('two');
  await settle();
  expect(loaded.value).toBe('three');
});

test('a failure is shown, and a reload can clear it', async () => {
  const { calls, loaded } = loading();
  calls[0].reject(new Error('gone'));
  await settle();
  expect([loaded.settled, loaded.value, loaded.error]).toEqual([true, undefined, 'gone']);
  loaded.reload();
  await settle();
  calls[1].resolve('back');
  await settle();
  expect([loaded.value, loaded.error]).toEqual(['back', undefined]);
});

test('with nothing to fetch, an answer still on its way is dropped', async () => {
  const { input, calls, loaded } = loading();
  input.id = 0;
  await settle();
  calls[0].resolve('one');
  await settle();
  expect([loaded.settled, loaded.value]).toEqual([false, undefined]);
});
