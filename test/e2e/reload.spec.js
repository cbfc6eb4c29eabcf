import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { BROKEN, devProject } from '../support/project.js';
import { openElectron } from '../support/windows.js';
import { deckPage, test } from './deck-page.js';

test('a rebuild shows as stale, is restarted, and from then on reloads by itself, with a link to what changed', async ({
  box,
}) => {
  const project = devProject(box);
  const client = await project.connect();
  await client.request('tools/list');
  const { page, errors } = await openElectron(box);
  const deck = deckPage(page);
  const trouble = page.getByRole('region', { name: /^Trouble with dev/ });

  project.build('version=1');
  await expect(trouble).toContainText('still on old code');
  await deck.button('Restart dev', trouble).click();
  await expect.poll(client.version).toBe('1');
  await expect(deck.row('dev')).toContainText('Healthy');

  // File times are compared with a start time that is known to 50 ms.
  await sleep(100);
  project.build('version=2');
  await deck.button('Always restart on rebuild').click();
  await expect(deck.dialog).toContainText('What the server has not saved by the time it exits is lost');
  await deck.dialog.getByRole('checkbox', { name: /^Stateless/ }).check();
  await deck.button('Turn on').click();
  await expect.poll(client.version).toBe('2');

  await deck.open('dev');
  await expect(page.getByRole('button', { name: 'Restart on rebuild On' })).toBeVisible();
  project.save(BROKEN);
  await expect(page.getByRole('main')).toContainText(/previous build kept.*SyntaxError.* in .*index\.cjs:2/s);
  project.build('version=3', 'tools=1');
  await expect(page.getByRole('main')).toContainText('The client has not listed again');
  await client.request('tools/list');
  await expect(page.getByRole('main')).toContainText('1 tool added. The client has listed again');

  await deck.tab('Traffic');
  await expect(deck.options('Traffic').filter({ hasText: /list_changed\s*sent by MCP Deck/ })).toHaveCount(1);
  await deck
    .options('Traffic')
    .filter({ hasText: /Restarted in .* beside the old run · 1 tool added/ })
    .getByRole('link', { name: 'Compare' })
    .click();
  await expect(page.getByRole('status')).toHaveText('1 compatible');
  expect(errors).toEqual([]);
});
