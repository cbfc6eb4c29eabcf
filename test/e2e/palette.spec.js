import { expect } from '@playwright/test';
import { fixture, wire } from '../support/sandbox.js';
import { openChromium, openElectron } from '../support/windows.js';
import { deckPage, test } from './deck-page.js';

test('the palette, shortcuts and menus reach servers, tools and actions in a browser', async ({ box }) => {
  await box.cli(['add', 'shop', '--autostart', '--', ...fixture()]);
  const { page, errors } = await openChromium(box);
  const deck = deckPage(page);
  const found = deck.options('Servers, tools and commands');
  const heading = page.getByRole('heading', { level: 1 });
  const item = (name) => page.getByRole('menuitem', { name, exact: true });
  async function run(words, best) {
    await page.keyboard.press('ControlOrMeta+k');
    await page.keyboard.type(words);
    await expect(found.first()).toContainText(best);
    await page.keyboard.press('Enter');
  }
  await expect(deck.row('shop')).toContainText('Healthy');
  await expect(deck.button('Back')).toBeDisabled();

  await run('ECHO shop', 'echo');
  await expect(page.getByRole('region', { name: 'Details' }).getByRole('heading').first()).toHaveText('echo');
  await deck.options('tools').filter({ hasText: 'echo' }).click({ button: 'right' });
  await item('Show in traffic').click();
  await expect(page.getByRole('main').getByRole('combobox')).toHaveValue('tool:echo');

  await page.keyboard.press('ControlOrMeta+2');
  await expect(heading).toHaveText('Doctor');
  await deck.button('Back').click();
  await expect(heading).toHaveText('shop');
  await deck.button('Forward').click();
  await expect(heading).toHaveText('Doctor');

  await run('add', 'Add server');
  await deck.dialog.getByLabel(/^Command line/).fill('half typed');
  await page.keyboard.press('ControlOrMeta+1');
  await expect(heading).toHaveText('Doctor');
  await deck.button('Cancel').click();

  await run('overv', 'Overview');
  await run('stop sh', 'Stop shop');
  await expect(deck.row('shop')).toContainText('stopped');
  const link = page.getByRole('navigation').getByRole('link', { name: 'shop' });
  await link.press('Shift+F10');
  await page.keyboard.press('Escape');
  await expect(link).toBeFocused();
  await deck.row('shop').click({ button: 'right' });
  await expect(item('Stop')).toBeHidden();
  await item('Start').click();
  await expect(deck.row('shop')).toContainText('Healthy');

  await deck.button('Stop shop').press('Enter');
  await expect(deck.button('Start shop')).toBeFocused();
  await deck.button('Add server').press('Enter');
  await deck.button('Cancel').press('Enter');
  await expect(deck.button('Add server')).toBeFocused();
  expect(errors).toEqual([]);
});

test('copies of a server under one client share a row until it is unfolded', async ({ box }) => {
  const start = (client) => wire(box.tap(fixture(), { flags: ['--name', 'mail'] })).initialize(client);
  await Promise.all(['codex-mcp-client', 'codex-mcp-client', 'claude-code'].map(start));
  const { page } = await openChromium(box);
  const deck = deckPage(page);
  const links = page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: 'mail' });
  await expect(deck.row('mail')).toHaveCount(2);
  await deck.button('×2 copies of mail').click();
  await expect(deck.row('mail')).toHaveCount(3);
  await links.filter({ hasText: '×2' }).click();
  await expect(links.filter({ hasText: 'PID' })).toHaveCount(2);
});

test('panes and the grouping are as they were left after a restart', async ({ box }) => {
  await box.cli(['add', 'shop', '--autostart', '--', ...fixture()]);
  const splitter = (page, name) => page.getByRole('separator', { name: `Width of the ${name}` });
  const first = await openElectron(box);
  await deckPage(first.page).button('Group by client').click();
  await deckPage(first.page).open('shop', 'Tools');
  await splitter(first.page, 'list').press('End');
  await splitter(first.page, 'sidebar').hover();
  await first.page.mouse.down();
  await first.page.mouse.move(300, 300);
  await first.page.mouse.up();
  await first.app.close();

  const { page } = await openElectron(box);
  await deckPage(page).screen('Overview');
  await expect(deckPage(page).button('Group by client')).toHaveAttribute('aria-pressed', 'true');
  expect(await page.getByRole('main').boundingBox()).toMatchObject({ x: 300 });
  await deckPage(page).open('shop', 'Tools');
  await expect(splitter(page, 'list')).toHaveAttribute('aria-valuenow', '60');
});
