import { existsSync } from 'node:fs';
import { DECK_CLIENT } from '../../../shared/clients/identity';
import { isSameJson } from '../../../shared/common/json';
import { serverDefinition, validated, type ServerDefinition } from '../../../shared/servers/definition';
import type { KnownEntry } from '../../../shared/servers/identity';
import { ownKey } from '../../../shared/servers/name';
import {
  changesBetween,
  leadsToOtherServer,
  readIdentities,
  updateIdentities,
  type IdChange,
} from '../identity/identities';
import { logError } from '../os/error-log';
import { settingsFile, type DataPaths } from '../os/paths';
import { serverIdOfOwn } from '../run/own-spec';
import type { SettingsValue } from '../settings/format';
import { copied, migrated, namesToMigrate, withoutServer } from '../settings/server-sections';
import type { Context } from './context';

function ownEntry(paths: DataPaths, server: ServerDefinition): KnownEntry {
  const { name } = server;
  const serverId = serverIdOfOwn(server);
  return { id: ownKey(name), name, serverId, client: DECK_CLIENT, file: settingsFile(paths) };
}

const idsOf = (entries: KnownEntry[]) => entries.map(({ serverId }) => serverId);

/** Moves the settings of each server whose id has changed, and notes the change for its history to follow. */
async function record(context: Context, entries: KnownEntry[], edits: IdChange[]): Promise<void> {
  const earlier = readIdentities(context.paths);
  const changes = edits.filter((edit) => !leadsToOtherServer(earlier, edit));
  updateIdentities(context.paths, (known) => ({ entries, changes: [...known.changes, ...changes] }));
  if (changes.length === 0) return;
  const settings = await context.settings();
  const moved = (before: SettingsValue) => {
    const withCopies = changes.reduce((done, { from, to }) => copied(done, from, to), before);
    return changes.reduce((done, { from }) => withoutServer(done, from, idsOf(entries)), withCopies);
  };
  if (!isSameJson(moved(settings.read()), settings.read())) await settings.update(moved);
}

/**
 * Compares the entries with how they were last seen, so that a server that was edited or renamed keeps its settings
 * and its history. It also migrates settings of format 1. It gives every entry that is known.
 */
export async function syncIdentities(context: Context, configured?: KnownEntry[]): Promise<KnownEntry[]> {
  const { paths, discovery, sessions } = context;
  const settings = await context.settings();
  const ofClients = configured ?? (await discovery.entries());
  const { value, problem } = settings.latest;
  const now = [...ofClients, ...value.servers.map((server) => ownEntry(paths, server))];
  if (problem) return now;
  const before = readIdentities(paths).entries;
  // A project that was not looked at this time still has its entries.
  const filesRead = new Set([settingsFile(paths), ...now.map(({ file }) => file)]);
  const entries = [...now, ...before.filter(({ file }) => !filesRead.has(file) && existsSync(file))];
  try {
    const names = namesToMigrate(value);
    const recorded = names.length > 0 ? await sessions.recordedServers(names) : undefined;
    if (recorded) await settings.update((current) => migrated(current, [...idsOf(entries), ...recorded]));
    const isFirstLook = before.length === 0 && now.length > 0 && existsSync(paths.sessions);
    const edits = isFirstLook
      ? await sessions.earlierEdits(idsOf(now))
      : changesBetween(before, now, Date.now());
    await record(context, entries, edits);
  } catch (error) {
    // A full disk must not keep a server from being listed or started.
    logError('Following the edits to entries', error);
  }
  return entries;
}

export async function addServers(context: Context, added: ServerDefinition[]): Promise<void> {
  const checked = added.map((server) => validated(serverDefinition, server, 'bad-server'));
  // First, so that what format 1 kept for a namesake does not go to the new one.
  await syncIdentities(context);
  await (await context.settings()).update(({ servers }) => ({ servers: [...servers, ...checked] }));
  await syncIdentities(context);
}

export async function editServer(context: Context, name: string, edited: ServerDefinition): Promise<void> {
  const entries = await syncIdentities(context);
  const settings = await context.settings();
  const from = serverIdOfOwn(settings.server(name));
  const entry = ownEntry(context.paths, edited);
  await settings.update(({ servers }) => ({
    servers: servers.map((one) => (one.name === name ? edited : one)),
  }));
  const changes = from === entry.serverId ? [] : [{ from, to: entry.serverId, time: Date.now() }];
  await record(context, [...entries.filter(({ id }) => id !== ownKey(name)), entry], changes);
}

/** Its settings go with it, unless a client's entry runs the same server. Its recordings and history stay. */
export async function removeServer(context: Context, name: string): Promise<void> {
  const settings = await context.settings();
  const id = serverIdOfOwn(settings.server(name));
  const left = (await syncIdentities(context)).filter((entry) => entry.id !== ownKey(name));
  const tapped = (await context.sessions.recordedServers([name], 'attached')).filter((other) => other !== id);
  await settings.update((current) => ({
    ...withoutServer(current, id, [...idsOf(left), ...tapped]),
    servers: current.servers.filter((server) => server.name !== name),
  }));
  await record(context, left, []);
}
