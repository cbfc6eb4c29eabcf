import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { fixture, wire } from '../support/sandbox.js';
import { openElectron } from '../support/windows.js';
import { deckPage, test } from './deck-page.js';

test('sessions are browsed, named, pinned and deleted, and payloads turned off', async ({ box }) => {
  for (let at = 0; at < 600; at++) {
    const header = {
      format: 1,
      name: at === 0 ? 'first' : 'busy',
      control: 'attached',
      startedAt: 1e12 + at,
    };
    box.write(`.mcpdeck/sessions/s${at}.ndjson`, `${JSON.stringify(header)}\n`);
  }
  box.write('.mcpdeck/sessions/future.ndjson', '{"format":2}\n');
  const server = wire(box.tap(fixture(), { flags: ['--name', 'dev'] }));
  await server.initialize('claude-code');
  const { page, errors } = await openElectron(box);
  const deck = deckPage(page);
  const table = page.getByRole('table', { name: 'Sessions' });
  const rows = table.locator('tbody tr');
  const scope = (name) =>
    page.getByRole('region', { name: 'Disk use' }).getByRole('button', { name }).click();
  await deck.screen('Sessions');

  await test.step('only the rows near the screen exist, and the last can be reached', async () => {
    await expect(rows.filter({ hasText: 'session format 2' })).toBeVisible();
    await rows.first().hover();
    await page.mouse.wheel(0, 100_000);
    await expect(table.getByRole('link', { name: 'first' })).toBeInViewport();
    await expect(table.getByRole('columnheader', { name: 'Server' })).toBeInViewport();
    expect(await rows.count()).toBeLessThan(150);
  });

  await test.step('one is named and pinned', async () => {
    await table.getByRole('button', { name: /^Pin first/ }).click();
    await scope(/^Pinned/);
    await expect(rows).toHaveCount(1);
    await table.getByRole('checkbox', { name: /^Select first/ }).check();
    await expect(deck.button('Export…')).toBeVisible();
    await deck.button('Name').click();
    await deck.dialog.getByLabel('Name').fill('Before the upgrade');
    await deck.button('Save').click();
    await expect(rows).toHaveText([/Before the upgrade\s+first/]);
    await scope(/^All/);
    await page.getByLabel('Client', { exact: true }).selectOption('Claude Code');
    await expect(rows).toHaveText([/dev/]);
    await page.getByLabel('Client', { exact: true }).selectOption('All clients');
  });

  await test.step('deleting all spares the live and the pinned one', async () => {
    await table.getByRole('checkbox', { name: 'Select all' }).click();
    await deck.button('Delete').click();
    await expect(deck.dialog).toContainText(/Delete 600 sessions\?[^]*1 live session will stay/);
    await deck.button('Delete', deck.dialog).click();
    await expect(rows).toHaveText([/dev/, /Before the upgrade/]);
    expect(readdirSync(join(box.data, 'sessions'))).toHaveLength(2);
  });

  await test.step('the switch on the Config tab holds for the live instance', async () => {
    await deck.open('dev', 'Config');
    await page.getByRole('switch', { name: 'Record payloads of dev' }).uncheck();
    await expect(() =>
      expect(readFileSync(join(box.data, 'settings.json'), 'utf8')).toContain('"dev"'),
    ).toPass();
    await server.call('echo', { text: 'private' });
    await deck.tab('Traffic');
    await page.getByRole('option').filter({ hasText: '[not recorded]' }).click();
    await expect(page.getByText(/Payloads were off for this server/).first()).toBeVisible();
    await expect(deck.button('Edit and resend')).toBeHidden();
  });
  expect(errors).toEqual([]);
});
