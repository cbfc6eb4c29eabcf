import { expect } from '@playwright/test';
import { inClaudeDesktop } from '../support/needy.js';
import { happened, said, writeJournal } from '../support/recording.js';
import { fixture, wire } from '../support/sandbox.js';
import { openElectron } from '../support/windows.js';
import { passesAxe } from './axe.js';
import { deckPage, test } from './deck-page.js';

function chartsOf(page) {
  const region = page.getByRole('region', { name: 'Charts' });
  const table = region.getByRole('table', { name: 'Calls by tool' });
  return { region, table, cursor: region.getByRole('slider'), tools: table.getByRole('link') };
}

test('calls, usage and a restart are charted, read by pointer and keyboard, and listed by tool', async ({
  box,
}) => {
  const client = wire(box.tap(fixture(), { flags: ['--name', 'shop'] }));
  await client.initialize();
  for (const name of ['echo', 'echo', 'echo', 'fail']) await client.request('tools/call', { name });
  await client.call('work', { ms: 200 });
  const { page, errors } = await openElectron(box);
  const deck = deckPage(page);
  const { region, table, cursor, tools } = chartsOf(page);
  await deck.open('shop');

  await expect(region).toContainText(/Calls\s+5 in all\s*Errors\s+1 in all/);
  await expect(region).toContainText(/Memory\s+peak \d+ MB/);
  await expect(tools).toHaveText(['echo', 'fail', 'work']);
  await deck.button('p95', table).click();
  await expect(tools.first()).toHaveText('work');
  await client.request('tools/call', { name: 'fail' });
  await expect(region).toContainText(/Errors\s+2 in all/);

  await box.cli(['restart', 'shop']);
  await expect(region).toContainText('Restart');
  await deck.button('Last hour').click();
  await expect(region).toContainText('Steps of 60 s');
  await cursor.hover({ position: { x: 20, y: 40 } });
  await expect(cursor).toHaveAttribute('aria-valuetext', /Calls 0, Errors 0, p50 –, p95 –, CPU –, Memory –/);
  await cursor.press('End');
  // A minute may have ended since.
  if (!(await region.textContent()).includes('Restarted in')) await cursor.press('ArrowLeft');
  await expect(region).toContainText('Restarted in');

  await passesAxe(page);

  await table.getByRole('link', { name: 'fail' }).click();
  await expect(deck.options('Traffic')).toHaveText([/fail/, /fail/]);
  expect(errors).toEqual([]);
});

test('an observed instance has CPU and memory only, and a finished session its thousands of tools', async ({
  box,
}) => {
  const calls = Array.from({ length: 3000 }, (_, id) => [
    said(id * 10, 'client', { id, method: 'tools/call', params: { name: `tool_${id}` } }),
    said(id * 10 + (id === 1234 ? 9 : 1), 'server', { id, result: { content: [] } }),
  ]);
  writeJournal(box, 'many', [...calls.flat(), happened(31_000, { type: 'end' })]);
  inClaudeDesktop(box, { notes: fixture() });
  box.spawn(fixture());
  const { page, errors } = await openElectron(box);
  const deck = deckPage(page);
  const { region, table, tools } = chartsOf(page);

  await deck.open('notes');
  await expect(region).toContainText(/Memory\s+peak \d+ MB/);
  await expect(region.getByRole('term')).toHaveText(['CPU', 'Memory']);
  await expect(region).toContainText('only the time since MCP Deck was opened');

  await page.evaluate(() => (location.hash = '#/instance/many'));
  await expect(region).toContainText('3,000 in all');
  await deck.button('p50', table).click();
  await expect(tools.first()).toHaveText('tool_1234');
  await deck.button('Show more (2,990 tools left)').click();
  await expect(tools).toHaveCount(110);
  expect(errors).toEqual([]);
});
