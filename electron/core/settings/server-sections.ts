import { nameIn, settingFor, type ServerId } from '../../../shared/servers/identity';
import { SETTINGS_FORMAT, type SettingsValue } from './format';

const SERVER_SECTIONS = ['reload', 'muted', 'personas', 'calls', 'variables'] as const;
export type ServerSection = (typeof SERVER_SECTIONS)[number];
type Section = Record<ServerId, unknown>;

export const without = (section: Section, ids: ServerId[]) =>
  Object.fromEntries(Object.entries(section).filter(([id]) => !ids.includes(id)));

function withEachSection(settings: SettingsValue, change: (section: Section) => Section): SettingsValue {
  return { ...settings, ...Object.fromEntries(SERVER_SECTIONS.map((key) => [key, change(settings[key])])) };
}

export function withPayloads(settings: SettingsValue, name: string, areRecorded: boolean): SettingsValue {
  const others = (settings.recording.withoutPayloads ?? []).filter((other) => other !== name);
  const names = areRecorded ? others : [...others, name];
  return {
    ...settings,
    recording: { ...settings.recording, withoutPayloads: names.length > 0 ? names : undefined },
  };
}

/** Gives a server what was set under its former id, where it has nothing of its own. */
export function copied(settings: SettingsValue, from: ServerId, to: ServerId): SettingsValue {
  const next = withEachSection(settings, (section) => {
    const value = settingFor(section, from);
    return value === undefined || Object.hasOwn(section, to) ? section : { ...section, [to]: value };
  });
  return settings.recording.withoutPayloads?.includes(nameIn(from))
    ? withPayloads(next, nameIn(to), false)
    : next;
}

/** Gives each of these servers, as its own, what was set for every server of its name. */
function boundTo(settings: SettingsValue, ids: ServerId[]): SettingsValue {
  const next = ids.reduce((done, id) => copied(done, nameIn(id), id), settings);
  const names = ids.map(nameIn).filter((name) => !ids.includes(name));
  return withEachSection(next, (section) => without(section, names));
}

/** Takes out all that a server had, unless it is among those that are left. Its namesakes keep theirs. */
export function withoutServer(settings: SettingsValue, id: ServerId, left: ServerId[]): SettingsValue {
  if (left.includes(id)) return settings;
  const namesakes = left.filter((other) => nameIn(other) === nameIn(id));
  const next = withEachSection(boundTo(settings, [id, ...namesakes]), (section) => without(section, [id]));
  return namesakes.length > 0 ? next : withPayloads(next, nameIn(id), true);
}

/** The names under which a file of format 1 keeps something. That format told servers apart by name alone. */
export function namesToMigrate(settings: SettingsValue): string[] {
  if (settings.format === SETTINGS_FORMAT) return [];
  return SERVER_SECTIONS.flatMap((key) => Object.keys(settings[key])).filter((id) => id === nameIn(id));
}

/** What format 1 kept under a name goes to each known server of that name, and to none that comes later. */
export function migrated(settings: SettingsValue, known: ServerId[]): SettingsValue {
  return { ...boundTo(settings, known), format: SETTINGS_FORMAT };
}
