import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  NOTICES_PER_WINDOW,
  NOTICE_WINDOW_MS,
  nextNotices,
  noticeMemory,
} from '../../../../shared/desktop/notices.ts';
import { DEFAULT_PREFERENCES } from '../../../../shared/desktop/preferences.ts';

const START = 1000;

function view(name, finding, session) {
  const findings = finding ? [{ title: 'It broke', cause: 'Why.', ...finding }] : [];
  return {
    key: name,
    name,
    serverId: name,
    findings,
    session: { id: name, indexed: 1, startedAt: 0, ...session },
  };
}
const crashed = (name, time) =>
  view(name, { rule: 'crashed', severity: 'error' }, { crashed: true, lastExit: { time } });
const unbuilt = (name, cause) => view(name, { rule: 'restart-failed', severity: 'warning', cause });
const changed = (time, breaking, lookedAt = 0) => ({
  name: 'a',
  serverId: 'a',
  lookedAt,
  entries: [{ time, session: 's', changedTools: true, counts: { breaking }, summary: ['`x`: removed'] }],
});

/** Gives a function that takes the next state, and gives the titles of its notices. */
function watcher() {
  let memory = noticeMemory(START);
  return (now, instances, { preferences, demo, ...rest } = {}) => {
    const state = { instances, demo, preferences: { ...DEFAULT_PREFERENCES, ...preferences } };
    const next = nextNotices(memory, { state, now, histories: [], muted: {}, hasFocus: false, ...rest });
    memory = next.memory;
    return next.notices.map(({ title }) => title);
  };
}

describe('notices', () => {
  test('what was so at the start is no news, however late it is read', () => {
    const step = watcher();
    expect(step(2000, [view('b', undefined, { indexed: 0.5 })])).toEqual([]);
    const old = [crashed('a', 500), unbuilt('b', 'one')];
    expect(step(3000, old, { histories: [changed(500, 1)] })).toEqual([]);
    expect(step(4000, [crashed('a', 3500), unbuilt('b', 'two')])).toEqual(['a crashed', 'b did not reload']);
  });

  test.each([
    ['in focus', { hasFocus: true }],
    ['muted', { muted: { a: ['crashed'] } }],
    ['switched off', { preferences: { notifyCrash: false } }],
  ])('a crash while %s is not told, then or later', (_, circumstances) => {
    const step = watcher();
    expect(step(2000, [crashed('a', 1500)], circumstances)).toEqual([]);
    expect(step(3000, [crashed('a', 1500)])).toEqual([]);
    expect(step(4000, [crashed('a', 3500)])).toEqual(['a crashed']);
  });

  test('a change is told only if it breaks and has not been looked at', () => {
    const told = (history) => watcher()(9000, [], { histories: [history] });
    expect(told(changed(2000, 2))).toEqual(['a has 2 breaking changes']);
    expect([...told(changed(2000, 0)), ...told(changed(2000, 2, 3000))]).toEqual([]);
  });

  test('no minute has too many, or two for one server', () => {
    const crashes = fc.array(fc.tuple(fc.integer({ min: 1, max: 30_000 }), fc.constantFrom(...'abcdefg')), {
      minLength: 1,
      maxLength: 60,
    });
    const property = fc.property(crashes, (events) => {
      const step = watcher();
      let now = START;
      const shown = events.flatMap(([gap, name]) =>
        step((now += gap), [crashed(name, now)]).map((title) => ({ title, time: now })),
      );
      expect(shown.length).toBeGreaterThan(0);
      for (const first of shown) {
        const near = shown.filter(({ time }) => time >= first.time && time - first.time < NOTICE_WINDOW_MS);
        expect(near.length).toBeLessThanOrEqual(NOTICES_PER_WINDOW);
        expect(new Set(near.map(({ title }) => title)).size).toBe(near.length);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});
