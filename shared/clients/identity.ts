import type { Implementation } from '../protocol/messages';
import { CLIENTS, knownClient } from './registry';

export const DECK_CLIENT = 'mcpdeck';
export const UNKNOWN_CLIENT = 'unknown';

export interface ClientIdentity {
  id: string;
  label: string;
  version?: string;
}

const OTHER_LABELS = new Map([
  [DECK_CLIENT, 'MCP Deck'],
  [UNKNOWN_CLIENT, 'Unknown client'],
]);

export function clientById(id: string): ClientIdentity {
  return { id, label: knownClient(id)?.label ?? OTHER_LABELS.get(id) ?? id };
}

export function identifyClient(info: Implementation | undefined): ClientIdentity {
  if (!info) return clientById(UNKNOWN_CLIENT);
  const known = CLIENTS.find((client) => client.wireName?.test(info.name));
  return { ...clientById(known?.id ?? info.name), version: info.version };
}

export function clientLabel({ id, label, version }: ClientIdentity): string {
  return version && id !== DECK_CLIENT ? `${label} ${version}` : label;
}
