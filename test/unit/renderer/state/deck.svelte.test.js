import { expect, test, vi } from 'vitest';
import { dispatch, host, settle } from '../page.svelte.js';
import { attempt, deck } from '../../../../renderer/state/deck.svelte';
import { MAX_PAGE_ERROR_LENGTH } from '../../../../shared/desktop/api';

test('a failed action is shown until the next one starts', async () => {
  await attempt(Promise.reject(new Error('No such server')));
  expect(deck.error).toBe('No such server');
  await attempt(Promise.resolve());
  expect(deck.error).toBeUndefined();
});

test('uncaught errors and rejections are sent to the log, and notices are not', async () => {
  host.logPageError = vi.fn();
  const error = new Error('broken');
  dispatch('error', { error: null, message: 'ResizeObserver loop completed' });
  dispatch('error', { error });
  dispatch('unhandledrejection', { reason: 'plain text' });
  dispatch('error', { error: Object.assign(new TypeError('in Firefox'), { stack: 'run@index.js:1' }) });
  dispatch('unhandledrejection', { reason: 'x'.repeat(MAX_PAGE_ERROR_LENGTH + 1) });
  await settle();
  expect(host.logPageError.mock.calls).toEqual([
    ['Uncaught exception', error.stack],
    ['Unhandled rejection', 'plain text'],
    ['Uncaught exception', 'TypeError: in Firefox\nrun@index.js:1'],
    ['Unhandled rejection', 'x'.repeat(MAX_PAGE_ERROR_LENGTH)],
  ]);
});
