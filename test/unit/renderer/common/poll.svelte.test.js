/* global $state */
import { expect, test } from 'vitest';
import { heldCalls, mounted, settle } from '../page.svelte.js';
import { poll } from '../../../../renderer/common/poll.svelte';

test('one request runs at a time, only the newest waits, and a value outlasts an error', async () => {
  let version = $state(1);
  const { calls, call } = heldCalls();
  const polled = mounted(() => poll(() => call.bind(null, version)));
  for (const next of [1, 2, 3]) {
    version = next;
    await settle();
  }
  calls[0].resolve('one');
  await settle();
  expect(calls.map(({ args }) => args)).toEqual([[1], [3]]);
  calls[1].reject(new Error('gone'));
  await settle();
  expect([polled.value, polled.error]).toEqual(['one', 'gone']);
});

test('an unfinished answer is asked for again', async () => {
  let count = 0;
  const next = () => Promise.resolve(++count);
  const polled = mounted(() =>
    poll(
      () => next,
      (value) => value < 3,
    ),
  );
  await expect.poll(() => polled.value).toBe(3);
});
