import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { longSession } from '../support/long-session.js';
import { fixture, wire } from '../support/sandbox.js';
import { openElectron } from '../support/windows.js';
import { passesAxe } from './axe.js';
import { deckPage, test } from './deck-page.js';

async function connect(box, name, ...quirks) {
  const tap = box.tap(fixture(...quirks), { flags: ['--name', name] });
  const server = wire(tap);
  await server.initialize();
  return { ...server, tap };
}

async function openTraffic(box, args) {
  const { app, page, errors } = await openElectron(box, args);
  const deck = deckPage(page);
  const list = page.getByRole('listbox', { name: 'Traffic' });
  return {
    ...{ page, errors, deck, list },
    rows: deck.options('Traffic'),
    selected: list.getByRole('option', { selected: true }),
    filter: page.getByLabel('Filter traffic'),
    detail: page.getByRole('region', { name: 'Message' }),
    choose: (name) => page.getByRole('menuitem', { name, exact: true }).click(),
    clipboard: () => app.evaluate(({ clipboard }) => clipboard.readText()),
    checkAccess: () => passesAxe(page, ['light']),
  };
}

test('a live session is followed, filtered and searched without losing the place', async ({ box }) => {
  const server = await connect(box, 'busy');
  await Promise.all(Array.from({ length: 2000 }, (_, count) => server.call('echo', { count })));
  const { page, errors, deck, list, rows, selected, filter, choose, checkAccess } = await openTraffic(box);
  await deck.open('busy', 'Traffic');

  await test.step('scrolling pauses, and says how many rows are new', async () => {
    await expect(rows.last()).toContainText('count: 1999');
    await list.hover();
    await page.mouse.wheel(0, -280);
    await expect(deck.button('Follow')).toHaveAttribute('aria-pressed', 'false');
    await server.request('tools/call', { name: 'fail' });
    await server.call('echo', { text: `${'a'.repeat(60)}!` });
    await deck.button('↓ 2 new rows').click();
    await expect(rows.last()).toContainText('aaa!');
    expect(await rows.count()).toBeLessThan(50);
  });

  await test.step('terms are completed, and a bad one leaves the rows', async () => {
    await page.keyboard.press('ControlOrMeta+f');
    await page.keyboard.type('too');
    for (const key of ['ArrowDown', 'Enter', 'f']) await page.keyboard.press(key);
    await expect(deck.options('Completions')).toHaveText(['tool:fail']);
    await checkAccess();
    for (const key of ['ArrowDown', 'Tab']) await page.keyboard.press(key);
    await page.keyboard.type('slower:soon');
    await expect(page.getByRole('alert')).toContainText('slower: takes a number');
    await expect(rows).toHaveText([/fail.*tool error/s]);
    await filter.fill('/(a+)+$/ aaaa');
    await expect(page.getByRole('alert')).toContainText('(a+)+$', { timeout: 15_000 });
    await expect(rows).toHaveText([/aaa!/]);
    await deck.button('Help with filters').click();
    await expect(page.getByRole('region', { name: 'Filters' })).toContainText('larger:1mb');
    await page.keyboard.press('Escape');
  });

  await test.step('the selection outlasts a filter, and is shown in context', async () => {
    await filter.fill('"count":1234');
    await expect(rows).toHaveText([/count: 1234.*ok/s]);
    await rows.click();
    await deck.button('Show in context').click();
    await expect(rows.filter({ hasText: 'count: 1235' })).toBeInViewport();
    await expect(selected).toContainText('count: 1234');
    await filter.fill('/count":\\d*34\\b/');
    await expect(page.getByText(/^20 of/)).toBeVisible();
    await expect(selected).toContainText('count: 1234');
  });

  await test.step('a row offers filters to pointer and keys, and they are remembered', async () => {
    await filter.fill('');
    await expect(page.getByText(/^(\S+) of \1$/)).toBeVisible();
    await list.press('Shift+F10');
    await checkAccess();
    await page.keyboard.press('Enter');
    await expect(filter).toHaveValue('tool:echo');
    await expect(list).toBeFocused();
    await selected.click({ button: 'right' });
    await choose('Hide tool:echo');
    await deck.tab('Health');
    await deck.tab('Traffic');
    await expect(filter).toHaveValue('-tool:echo');
    await expect(rows.last()).toContainText('tool error');
  });

  await deck.button('Stop busy').click();
  await deck.button('Stop', deck.dialog).click();
  await expect(page.getByRole('main')).toContainText(/ended \d{4}-/);
  expect(errors).toEqual([]);
});

test('a row shows its values exactly, its stderr, what is under it and its bytes', async ({ box }) => {
  const [server, other] = [await connect(box, 'shop', 'noise'), await connect(box, 'other')];
  const big = '{"order id":12345678901234567891}';
  server.tap.stdin.write(
    `{"jsonrpc":"2.0","id":"big","method":"tools/call","params":{"name":"echo","arguments":${big}}}\n`,
  );
  await server.call('large', { bytes: 1_500_000 });
  await server.call('stderr', { text: 'query took 31 ms\n' });
  await other.call('echo', { text: 'elsewhere' });
  // Sessions are merged by the millisecond.
  await sleep(5);
  const params = { name: 'work', arguments: { id: 1 }, _meta: { progressToken: 'p' } };
  await server.request('tools/call', params);
  void server.call('hang');
  const { page, errors, deck, list, rows, selected, filter, detail, choose, clipboard, checkAccess } =
    await openTraffic(box);
  const row = (hasText) => rows.filter({ hasText });
  await deck.open('shop', 'Traffic');
  await expect(page.getByRole('link', { name: /^Doctor \d+$/ })).toBeVisible();

  const waited = await row('waiting').textContent();
  await expect(row('waiting')).not.toHaveText(waited);

  await row('order id').click();
  await detail.getByRole('tree', { name: 'Arguments' }).press('ArrowDown');
  await page.keyboard.press('ControlOrMeta+c');
  await expect.poll(clipboard).toBe('12345678901234567891');
  await page.keyboard.press('Shift+F10');
  await choose('Copy path');
  await expect.poll(clipboard).toBe('params.arguments["order id"]');
  await passesAxe(page);
  await deck.button('Raw').click();
  await expect(detail).toContainText(big);

  await list.press('ArrowDown');
  await expect(detail).toContainText(/Show more \(1,4\d\d,\d+ characters left/);
  await list.press('ControlOrMeta+c');
  await expect.poll(async () => (await clipboard()).length).toBeGreaterThan(1_500_000);

  await row('text: "query').click();
  await detail.getByRole('button', { name: /^stderr during call/ }).click();
  await expect(detail).toContainText(/\d query took 31 ms/);

  await row(/work.*\+1/s).click();
  await deck.button('Folded 1').click();
  await expect(detail).toContainText('progress: 1');
  await expect(row('progress: 1')).toHaveCount(0);
  await list.press('u');
  await expect(row('progress: 1')).toHaveCount(1);

  await row('bad frame').click();
  await expect(detail).toContainText('53 65 72 76 65 72 20 73');
  const { width } = await detail.boundingBox();
  await page.getByRole('separator', { name: 'Width of the rows' }).press('ArrowLeft');
  expect((await detail.boundingBox()).width).toBeGreaterThan(width);

  await test.step('the Traffic screen merges servers, and leads back to each', async () => {
    await deck.screen('Traffic');
    await filter.fill('tool:echo,work');
    await expect(rows).toHaveText([/shop.*echo/s, /other.*echo/s, /shop.*work/s]);
    await checkAccess();
    await page.evaluate(() => (location.hash = '#/traffic/all/elsewhere'));
    await expect(rows).toHaveCount(1);
    await rows.getByRole('link', { name: 'other' }).click();
    await expect(page.getByRole('heading', { name: 'other' })).toBeVisible();
    await expect(selected).toContainText('elsewhere');
  });
  expect(errors).toEqual([]);
});

test('a million rows are reached and stepped through on a 2× display', async ({ box }) => {
  const { id } = await longSession(box, 'long', 1_000_000, (n) => [
    ['server', { method: 'n', params: { n } }],
  ]);
  const { page, errors, deck, list, rows, selected } = await openTraffic(box, [
    '--force-device-scale-factor=2',
  ]);
  await page.evaluate((hash) => (location.hash = hash), `#/instance/${id}/traffic`);
  // From within the page, which sees the button for however short a time it is there.
  await page.waitForFunction(() => {
    const cancel = [...document.querySelectorAll('button')].find(({ innerText }) => innerText === 'Cancel');
    cancel?.click();
    return cancel !== undefined;
  });
  await expect(page.getByText('Stopped before the end')).toBeVisible();
  await deck.button('Continue').click();
  await expect(page.getByText(/^1,000,0\d\d of/)).toBeVisible({ timeout: 40_000 });
  expect(await page.evaluate(() => devicePixelRatio)).toBe(2);

  await list.evaluate((element) => (element.scrollTop = element.scrollHeight));
  await expect(rows.last()).toContainText('n: 1000000');
  await expect(rows.last()).toBeInViewport({ ratio: 0.95 });
  const top = async () => Number(await rows.first().getAttribute('aria-posinset'));
  const atEnd = await top();
  await list.hover();
  for (const step of [1, 2, 3]) {
    await list.dispatchEvent('wheel', { deltaY: -28 });
    await expect.poll(top).toBe(atEnd - step);
  }
  await list.press('Home');
  await expect(selected).toContainText('Run 1 started');
  await list.press('End');
  for (let step = 0; step < 30; step++) await list.press('ArrowUp');
  await expect(selected).toContainText('n: 999970');
  await expect(selected).toBeInViewport({ ratio: 0.95 });
  expect(errors).toEqual([]);
});
