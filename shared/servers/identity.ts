import { valueAt } from '../common/json';

/**
 * Which server it is: its name and where its program comes from, as in `orders </home/you/orders>` or
 * `memory <@modelcontextprotocol/server-memory>`. A name alone stands for every server of that name.
 */
export type ServerId = string;

const WITH_ORIGIN = /^(.*?) <(.+)>$/s;

export const serverIdOf = (name: string, origin?: string): ServerId =>
  origin ? `${name} <${origin}>` : name;

export const nameIn = (id: ServerId) => WITH_ORIGIN.exec(id)?.[1] ?? id;

export const originIn = (id: ServerId) => WITH_ORIGIN.exec(id)?.[2];

export const mayBeSameServer = (a: ServerId, b: ServerId) => a === b || a === nameIn(b) || b === nameIn(a);

/** What a section of the settings holds for a server, or else for every server of its name. */
export function settingFor<Value>(section: Record<ServerId, Value>, id: ServerId): Value | undefined {
  return (valueAt(section, [id]) ?? valueAt(section, [nameIn(id)])) as Value | undefined;
}

/** An entry, with what tells which server it runs. */
export interface KnownEntry {
  id: string;
  name: string;
  serverId: ServerId;
  client: string;
  file: string;
  project?: string;
  attached?: boolean;
  overriddenBy?: string;
}
