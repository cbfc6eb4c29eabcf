import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { autostartEntry, isEntryOn } from '../../shared/desktop/autostart-entry.ts';
import { menuLabel, notificationBody } from '../../shared/desktop/native-text.ts';
import {
  nextNotices,
  NOTICE_WINDOW_MS,
  noticeMemory,
  NOTICES_PER_WINDOW,
} from '../../shared/desktop/notices.ts';
import { boundsWithin, readPlacement } from '../../shared/desktop/placement.ts';
import { DEFAULT_PREFERENCES } from '../../shared/desktop/preferences.ts';
import { trayBitmap } from '../../shared/desktop/tray-image.ts';

const START = 1000;

function view(name, finding, session) {
  const findings = finding ? [{ title: 'It broke', cause: 'Why.', ...finding }] : [];
  return { key: name, name, findings, session: { id: name, indexed: 1, startedAt: 0, ...session } };
}
const crashed = (name, time) =>
  view(name, { rule: 'crashed', severity: 'error' }, { crashed: true, lastExit: { time } });
const unbuilt = (name, cause) => view(name, { rule: 'restart-failed', severity: 'warning', cause });
const changed = (time, breaking, lookedAt = 0) => ({
  name: 'a',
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

test("a server's text is neither markup nor a mnemonic", () => {
  expect(notificationBody('\x1b[31m<a href="x">a</a>\n&amp;', 'linux')).toBe('‹a href="x"›a‹/a› ＆amp;');
  expect(notificationBody('a < b', 'darwin')).toBe('a < b');
  expect(menuLabel('R&D\tx')).toBe('R&&D x');
});

test('a position is kept only while it is on a display', () => {
  const [laptop, left] = [0, -1440].map((x) => ({ x, y: 25, width: 1440, height: 875 }));
  const bounds = { x: -1400, y: 100, width: 1000, height: 700 };
  expect(boundsWithin(bounds, [laptop, left])).toEqual(bounds);
  expect(boundsWithin({ ...bounds, height: 2000 }, [laptop])).toEqual({ width: 1000, height: 875 });
  for (const stored of [undefined, [], { bounds: { x: 'a' } }, { hash: 'x' }])
    expect(readPlacement(stored)).toEqual({});
});

test('an autostart entry quotes as the Desktop Entry Specification says', () => {
  const text = autostartEntry(['/opt/MCP Deck/mcpdeck', '--node=/n', '$a\\b 5%']);
  expect(text).toContain(String.raw`Exec="/opt/MCP Deck/mcpdeck" --node=/n "\\$a\\\\b 5%%"`);
  expect([text, `${text}Hidden=true\n`].map(isEntryOn)).toEqual([true, false]);
});

test('each health has a shape of its own in the tray', () => {
  const alpha = (level) => String(trayBitmap(level).filter((_, at) => at % 4 === 3));
  expect(new Set(['ok', 'warning', 'failing', 'unknown'].map(alpha)).size).toBe(4);
});
