import { AGENTS } from './agents';
import { CLAUDE } from './claude';
import type { ClientEntry } from './client';
import { EDITORS } from './editors';
import { EXTENSIONS } from './extensions';

/** Agents come first, because one may be installed inside an editor's folder. */
export const CLIENTS: ClientEntry[] = [...CLAUDE, ...AGENTS, ...EDITORS, ...EXTENSIONS];

export function knownClient(id: string | undefined): ClientEntry | undefined {
  return CLIENTS.find((client) => client.id === id);
}
