import { expect, test } from 'vitest';
import { dispatch } from '../page.svelte.js';
import { go, route } from '../../../../renderer/state/route.svelte';

test.each([[['instance', 'server:a/b', 'traffic', 'tool:"x y" +1 & 100%']], [['compare', '', 'café']]])(
  'the parts %j come back from the address as they went in',
  (parts) => {
    go(...parts);
    dispatch('hashchange');
    expect(route.parts).toEqual(parts);
  },
);

test('a malformed address does not throw', () => {
  globalThis.location.hash = '#/instance/%zz';
  dispatch('hashchange');
  expect(route.parts).toEqual(['instance', '%zz']);
});
