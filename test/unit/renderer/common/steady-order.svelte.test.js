/* global $state */
import { expect, test, vi } from 'vitest';
import { mounted } from '../page.svelte.js';
import { steadyOrder } from '../../../../renderer/common/steady-order.svelte';

test.each([
  ['leaves', (order) => order.handlers.onpointerleave()],
  ['rests', () => vi.advanceTimersByTime(3000)],
])('rows keep their places, with new ones last, until the pointer %s', (_, release) => {
  vi.useFakeTimers();
  let keys = $state(['a', 'b', 'c']);
  const order = mounted(() => steadyOrder(() => keys.map((key) => ({ key }))));
  const shown = () => order.rows.map(({ key }) => key);
  order.handlers.onpointermove();
  keys = ['new', 'c', 'a'];
  expect(shown()).toEqual(['a', 'c', 'new']);
  release(order);
  expect(shown()).toEqual(['new', 'c', 'a']);
  vi.useRealTimers();
});
