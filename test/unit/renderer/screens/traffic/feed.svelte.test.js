import { expect, test, vi } from 'vitest';
import { host, mounted, settle } from '../../page.svelte.js';
import { Feed } from '../../../../../renderer/screens/traffic/feed.svelte';
import { DeckError } from '../../../../../shared/common/errors';

const ROWS = Array.from({ length: 1000 }, (_, index) => ({ session: 's', index }));
let sessions = 0;

/** The filter `odd` passes every other row, and a regular expression is refused. */
function serveRows(indexed = 1) {
  const matching = ({ filter }) => ROWS.filter(({ index }) => !filter.includes('odd') || index % 2 === 1);
  host.traffic = vi.fn((query, from, count) => {
    if (query.filter.includes('/')) throw new DeckError('bad-filter', 'Too slow');
    const rows = matching(query);
    const start = from ?? rows.length - count;
    return { start, rows: rows.slice(start, start + count), shown: rows.length, total: ROWS.length, indexed };
  });
  host.trafficPosition = (query, _, index) => matching(query).findIndex((row) => row.index >= index);
  host.cancelSearch = vi.fn();
}

async function openFeed(scope = [`session-${sessions++}`]) {
  const feed = mounted(() => new Feed(scope, () => 0));
  await settle();
  return feed;
}

test('only the rows near the screen are fetched, or the last ones while following', async () => {
  serveRows();
  const feed = await openFeed();
  feed.range = { first: 550, size: 30 };
  await settle();
  expect([0, 550, 999].map((at) => feed.rowAt(at)?.index)).toEqual([undefined, 550, undefined]);
  feed.follow = true;
  await settle();
  expect(feed.rowAt(999).index).toBe(999);
});

test('the selection follows its row through a filter, and has no position while hidden', async () => {
  serveRows();
  const feed = await openFeed();
  for (const [index, position] of [
    [7, 3],
    [8, undefined],
  ]) {
    feed.select(index);
    feed.filter = 'odd';
    await settle();
    expect([feed.selected.index, feed.position]).toEqual([index, position]);
    feed.showInContext(feed.selected);
    await settle();
    expect([feed.filter, feed.position]).toEqual(['', index]);
  }
});

test('a row that the keyboard jumps to is selected once it is fetched', async () => {
  serveRows();
  const feed = await openFeed();
  feed.select(900);
  expect([feed.position, feed.selected]).toEqual([900, undefined]);
  feed.range = { first: 890, size: 30 };
  await settle();
  expect(feed.selected.index).toBe(900);
});

test('a refused regular expression is reported, and the other terms apply', async () => {
  serveRows();
  const feed = await openFeed();
  feed.filter = 'odd /a+/';
  await settle();
  expect([feed.filterProblem, feed.page.shown]).toEqual(['Too slow', 500]);
});

test('a stopped search shows what it has and fetches nothing until it is resumed', async () => {
  serveRows(0.5);
  const feed = await openFeed();
  feed.stop();
  await settle();
  host.traffic.mockClear();
  feed.range = { first: 250, size: 30 };
  await settle();
  expect(host.cancelSearch).toHaveBeenCalledOnce();
  expect(host.traffic).not.toHaveBeenCalled();
  expect(feed.page.shown).toBe(300);
  feed.resume();
  await settle();
  expect(feed.page.shown).toBe(1000);
});

test('each session keeps its own filter', async () => {
  serveRows();
  (await openFeed(['kept'])).filter = 'odd';
  await settle();
  expect([(await openFeed(['kept'])).filter, (await openFeed()).filter]).toEqual(['odd', '']);
});
