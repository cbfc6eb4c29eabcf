import { expect, test } from 'vitest';
import { entry, search } from '../../../../renderer/app/palette-search';

const entries = [
  { kind: 'Action', label: 'Restart orders', note: 'Cursor' },
  { kind: 'Tool', label: 'refund', note: 'orders · Cursor' },
  { kind: 'Tool', label: 'orders', note: 'shop · Codex' },
  { kind: 'Server', label: 'orders-eu', note: 'Cursor' },
  { kind: 'Server', label: 'Orders', note: 'Cursor' },
  { kind: 'Command', label: 'Settings', note: 'Ctrl ,' },
].map(entry);
const found = (query) => search(entries, query).map(({ label }) => label);

test('with no words, only servers and commands are offered', () => {
  expect(found('  ')).toEqual(['orders-eu', 'Orders', 'Settings']);
});

test('a whole label ranks before its start, its middle and a note, and a server before a tool', () => {
  expect(found('ORDERS')).toEqual(['Orders', 'orders', 'orders-eu', 'Restart orders', 'refund']);
});

test('every word must match, in any order', () => {
  expect(found('orders refund')).toEqual(['refund']);
  expect(found('refund codex')).toEqual([]);
});

test("a command's shortcut is not searched", () => {
  expect(found('ctrl')).toEqual([]);
});
