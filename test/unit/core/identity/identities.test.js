import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  belongingTo,
  changesBetween,
  leadsToOtherServer,
} from '../../../../electron/core/identity/identities';
import { serverIdOf } from '../../../../shared/servers/identity';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 14, numRuns: 500 });
const entry = (name, origin, file = 'a.json') => ({
  id: `${file} ${name}`,
  name,
  serverId: serverIdOf(name, origin),
  client: 'cursor',
  file,
});
const entries = fc.uniqueArray(
  fc
    .tuple(
      fc.constantFrom('db', 'git', 'notes'),
      fc.constantFrom('/shop', '/blog', 'pkg', undefined),
      fc.constantFrom('a.json', 'b.json'),
    )
    .map((fields) => entry(...fields)),
  { selector: ({ id }) => id },
);
const IDS = ['db </shop>', 'db </blog>', 'store </shop>', 'store </blog>', 'git <pkg>'];
const id = fc.constantFrom(...IDS);
const changesOf = (steps) => steps.map(([from, to], index) => ({ from, to, time: (index + 1) * 10 }));

test('adding, removing and reordering entries changes no server', () => {
  holds(entries, fc.nat(6), (all, count) => {
    expect(changesBetween(all, all.toReversed(), 1)).toEqual([]);
    expect(changesBetween(all.slice(count), all, 1)).toEqual([]);
    expect(changesBetween(all, all.slice(count), 1)).toEqual([]);
  });
});

test('a change is within one file, and keeps the name or the program', () => {
  holds(entries, entries, (before, now) => {
    for (const { from, to } of changesBetween(before, now, 1)) {
      const isPair = (old, next) => old.serverId === from && next.serverId === to && old.file === next.file;
      expect(before.some((old) => now.some((next) => isPair(old, next)))).toBe(true);
      const [was, is] = [from, to].map((one) => one.split(' '));
      expect([was[0] === is[0], was[1] === is[1]].sort()).toEqual([false, true]);
    }
  });
});

test('a rename is followed, unless it could be either of two', () => {
  const [db, git] = [entry('db', 'pkg'), entry('git', 'pkg')];
  expect(changesBetween([db, git], [entry('store', 'pkg'), git], 1)).toEqual([
    { from: 'db <pkg>', to: 'store <pkg>', time: 1 },
  ]);
  expect(changesBetween([db, git], [entry('store', 'pkg')], 1)).toEqual([]);
  expect(changesBetween([db], [entry('one', 'pkg'), entry('two', 'pkg')], 1)).toEqual([]);
});

test('an edit that leads to a known server is followed only if another client has had the same edit', () => {
  const edit = { from: 'db </shop>', to: 'db </blog>', time: 1 };
  const entries = [entry('db', '/blog')];
  expect(leadsToOtherServer({ entries, changes: [] }, edit)).toBe(true);
  expect(leadsToOtherServer({ entries, changes: [edit] }, edit)).toBe(false);
  expect(leadsToOtherServer({ entries: [], changes: [] }, edit)).toBe(false);
});

test('a server keeps what it recorded under each id that it has had', () => {
  holds(fc.array(id, { minLength: 1, maxLength: 8 }), (path) => {
    const changes = changesOf(path.slice(1).map((to, index) => [path[index], to]));
    const isOwn = belongingTo(changes, path.at(-1));
    path.forEach((one, index) => expect(isOwn(one, index * 10 + 5)).toBe(true));
  });
});

test('what is recorded under an id after it was given up belongs to that id alone', () => {
  holds(fc.array(fc.tuple(id, id), { maxLength: 8 }), id, id, (steps, server, recordedAs) => {
    expect(belongingTo(changesOf(steps), server)(recordedAs, 1000)).toBe(server === recordedAs);
  });
});

test('a server is not touched by the changes of others', () => {
  holds(fc.array(fc.tuple(id, id), { maxLength: 8 }), id, fc.nat(100), (steps, recordedAs, time) => {
    expect(belongingTo(changesOf(steps), 'db </other>')(recordedAs, time)).toBe(false);
  });
});
