import { expect, test } from 'vitest';
import { groupCopies } from '../../../../../renderer/screens/overview/copies';

const view = (key, fields) => ({
  key,
  serverId: 'db',
  live: true,
  control: 'attached',
  client: { id: 'cursor' },
  ...fields,
});

test('copies share the place of the first, and a key that does not depend on their order', () => {
  const [a, b, other] = [view('a'), view('b'), view('c', { serverId: 'web' })];
  expect(groupCopies([b, other, a])).toEqual([
    { key: 'a', views: [b, a] },
    { key: 'c', views: [other] },
  ]);
});

test.each([
  { live: false },
  { own: true },
  { client: { id: 'codex' } },
  { control: 'observed' },
  { observed: { orphan: true } },
])('an instance with %j is not a copy', (fields) => {
  expect(groupCopies([view('a'), view('b', fields)])).toHaveLength(2);
});
