import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { fixture } from '../support/sandbox.js';
import { recordInventory } from '../support/record-inventory.js';
import { openElectron } from '../support/windows.js';
import { deckPage, entry, snippetOf, test } from './deck-page.js';

test('a failed write, a lost launcher and an unreadable config are each told', async ({ box }) => {
  const cursor = box.write('.cursor/mcp.json', snippetOf({ notes: entry(fixture()) }));
  const gemini = box.write('.gemini/settings.json', snippetOf({ mail: entry(fixture()) }));
  await box.cli(['attach', 'mail']);
  await box.cli(['detach', 'mail']);
  const backups = join(box.data, 'backups', readdirSync(join(box.data, 'backups'))[0]);
  rmSync(backups, { recursive: true });
  writeFileSync(backups, '');
  const { page, errors } = await openElectron(box);
  const deck = deckPage(page);
  await deck.screen('Clients');

  await test.step('one of two files cannot be written, and then can', async () => {
    await deck.button('Attach all').click();
    await deck.button('Attach', deck.dialog).click();
    const outcomes = deck.dialog.getByRole('region', { name: 'What was written' });
    await expect(outcomes).toContainText(`notes: Attached in ${cursor}`);
    await expect(outcomes).toContainText(`mail: ${gemini} is unchanged, because its backup`);
    await expect(deck.dialog.getByRole('heading', { name: 'Attach 1 server' })).toBeVisible();
    rmSync(backups);
    await deck.button('Attach', deck.dialog).click();
    await expect(deck.dialog).toBeHidden();
  });

  await test.step('the launcher is removed, and repaired', async () => {
    const launcher = JSON.parse(readFileSync(gemini, 'utf8')).mcpServers.mail.command;
    rmSync(launcher);
    await expect(page.getByRole('region', { name: 'Broken tap' })).toContainText(`${launcher} is gone`);
    await expect(page.getByText('Cannot start', { exact: true })).toHaveCount(2);
    await deck.button('Repair').click();
    await deck.button('Install the launcher').click();
    await expect(page.getByText('Attached', { exact: true })).toHaveCount(2);
  });

  await test.step('Settings gives no all-clear over a broken file', async () => {
    writeFileSync(gemini, `${readFileSync(gemini, 'utf8')}}`);
    await deck.screen('Settings');
    await expect(page.getByText('1 server attached, 1 config may hold attached servers')).toBeVisible();
    await deck.button('Detach all').click();
    await expect(deck.dialog).toContainText(`${gemini} still names the tap`);
    await deck.button('Detach', deck.dialog).click();
    await expect(page.getByText(/^\s*1 config may hold attached servers/)).toBeVisible();
  });
  expect(errors).toEqual([]);
});

test('a session whose history cannot be saved is deleted only by force', async ({ box }) => {
  box.write('.mcpdeck/history', '');
  await recordInventory(box);
  const [{ file }] = await box.json(['sessions']);
  const { page, errors } = await openElectron(box);
  const deck = deckPage(page);
  await deck.screen('Sessions');
  await page.getByRole('checkbox', { name: /^Select dev/ }).check();
  await deck.button('Delete').click();
  await deck.button('Delete', deck.dialog).click();
  await expect(deck.dialog.getByRole('alert')).toContainText('history could not be saved');
  expect(existsSync(file)).toBe(true);
  await deck.dialog.getByLabel('Delete even if the history cannot be saved').check();
  await deck.button('Delete', deck.dialog).click();
  await expect(page.getByText('No recordings yet')).toBeVisible();
  expect(errors).toEqual([]);
});
