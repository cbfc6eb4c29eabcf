import { expect } from '@playwright/test';
import { reader, shop, TOOLS } from '../support/shop.js';
import { wire } from '../support/sandbox.js';
import { openElectron } from '../support/windows.js';
import { deckPage, test } from './deck-page.js';

test('two servers of one name are told apart, and each has its own history and reload settings', async ({
  box,
}) => {
  const [store, blog] = [shop(box, {}, 'store'), shop(box, { tools: [reader('get_post')] }, 'blog')];
  await store.record();
  store.build({ version: '2.0.0', tools: [TOOLS[0]] });
  for (const { command } of [store, blog]) {
    const client = wire(box.tap(command, { flags: ['--name', 'shop'] }));
    await client.initialize();
    await client.request('tools/list');
  }
  const { page } = await openElectron(box);
  const deck = deckPage(page);
  const open = async (project) => {
    await deck.screen('Overview');
    await deck.row('shop').filter({ hasText: project }).getByRole('link', { name: 'shop' }).click();
  };
  await expect(deck.row('shop')).toHaveCount(2);
  await open('store');
  await deck.tab('History');
  await expect(page.getByRole('main')).toContainText('refund');
  await deck.button('Restart on rebuild Off').click();
  await deck.dialog.getByRole('button', { name: 'Turn on' }).click();
  await expect(deck.button('Restart on rebuild On')).toBeVisible();

  await open('blog');
  await deck.tab('History');
  await expect(page.getByRole('main')).toContainText('1 tool');
  await expect(page.getByRole('main')).not.toContainText('refund');
  await expect(deck.button('Restart on rebuild Off')).toBeVisible();
});
