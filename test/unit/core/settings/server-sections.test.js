import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSettings } from '../../../../electron/core/settings/format';
import {
  copied,
  migrated,
  namesToMigrate,
  withoutServer,
} from '../../../../electron/core/settings/server-sections';
import { nameIn, settingFor } from '../../../../shared/servers/identity';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 14, numRuns: 500 });
const SECTIONS = ['reload', 'muted', 'personas', 'calls', 'variables'];
const NAMES = ['db', 'git', 'constructor'];
const IDS = NAMES.flatMap((name) => [`${name} </shop>`, `${name} <pkg>`]);
const id = fc.constantFrom(...IDS);

function settingsWith(keys, format) {
  const section = fc.subarray(keys).map((some) => Object.fromEntries(some.map((key) => [key, { of: key }])));
  return fc
    .record({
      ...Object.fromEntries(SECTIONS.map((key) => [key, section])),
      recording: fc.record({ withoutPayloads: fc.subarray(NAMES) }),
    })
    .map((sections) => ({ ...readSettings({ format }), ...sections }));
}
const anySettings = settingsWith([...NAMES, ...IDS], 2);
const allOf = (settings, server) => SECTIONS.map((key) => settingFor(settings[key], server));
const hidesPayloads = ({ recording }, server) => recording.withoutPayloads?.includes(nameIn(server)) ?? false;
const NOTHING = SECTIONS.map(() => undefined);

test('a migration takes nothing from a known server, and gives a later namesake nothing', () => {
  holds(settingsWith(NAMES, 1), fc.subarray(IDS), (before, known) => {
    const after = migrated(before, known);
    for (const one of known) {
      expect(allOf(after, one)).toEqual(allOf(before, one));
      expect(allOf(after, `${nameIn(one)} </later>`)).toEqual(NOTHING);
    }
    for (const one of IDS) expect(hidesPayloads(after, one)).toBe(hidesPayloads(before, one));
    expect(namesToMigrate(after)).toEqual([]);
    expect(migrated(after, known)).toEqual(after);
  });
});

test('a migration keeps what is under a name whose server it cannot tell', () => {
  holds(settingsWith(NAMES, 1), fc.subarray([...IDS, ...NAMES]), (before, known) => {
    const isUntold = (name) => known.includes(name) || !known.map(nameIn).includes(name);
    for (const name of NAMES.filter(isUntold))
      expect(allOf(migrated(before, known), name)).toEqual(allOf(before, name));
  });
});

test('removing a server leaves each of the others all that it had', () => {
  holds(
    anySettings,
    fc.constantFrom(...IDS, ...NAMES),
    fc.subarray([...IDS, ...NAMES]),
    (before, gone, left) => {
      const after = withoutServer(before, gone, left);
      for (const one of left) {
        expect(allOf(after, one)).toEqual(allOf(before, one));
        expect(hidesPayloads(after, one)).toBe(hidesPayloads(before, one));
      }
    },
  );
});

test('a removed server has nothing left', () => {
  holds(anySettings, id, fc.subarray(IDS), (before, gone, left) => {
    fc.pre(!left.includes(gone));
    expect(allOf(withoutServer(before, gone, left), gone)).toEqual(NOTHING);
  });
});

test('copying to a new id changes no other server, and never switches payloads on', () => {
  holds(anySettings, id, id, (before, from, to) => {
    const after = copied(before, from, to);
    for (const one of IDS.filter((other) => other !== to))
      expect(allOf(after, one)).toEqual(allOf(before, one));
    expect(hidesPayloads(after, to)).toBe(hidesPayloads(before, from) || hidesPayloads(before, to));
    expect(allOf(copied(before, from, 'new </new>'), 'new </new>')).toEqual(allOf(before, from));
  });
});
