import type { ClientEntry } from '../clients/client';
import { clientById, UNKNOWN_CLIENT } from '../clients/identity';
import { knownClient } from '../clients/registry';
import type { ConfigEntry } from '../configs/entries';

export interface AttributionFacts {
  parent?: { pid: number; name: string };
  /** The client that the parent's executable or script belongs to. */
  parentIs?: { client: ClientEntry; path: string };
  /** The config entries whose command it runs. */
  entries: ConfigEntry[];
  orphan: boolean;
  /** Its client as seen earlier, while that was still its parent. */
  earlier?: string;
}

export interface Attribution {
  client: string;
  entry?: ConfigEntry;
  evidence: string[];
}

function decide({ parentIs, entries, orphan, earlier }: AttributionFacts): [client: string, why?: string] {
  const configured = [...new Set(entries.map(({ client }) => client))];
  const [only] = configured.length === 1 ? configured : [];
  if (parentIs && !orphan) {
    const isExtensions = parentIs.client.isEditor && knownClient(only)?.isExtension;
    return isExtensions && only
      ? [only, 'Only that extension, which runs inside the editor, has this entry']
      : [parentIs.client.id];
  }
  if (earlier && earlier !== UNKNOWN_CLIENT)
    return [earlier, `${clientById(earlier).label} was its parent when it was first seen`];
  // A parent that is alive and unknown could have got the command from anywhere, so a config proves nothing then.
  if (orphan && only) return [only, 'Its parent is gone, and no other client has this entry'];
  return [UNKNOWN_CLIENT];
}

/** Names the client behind a process, or says `unknown`. */
export function attribute(facts: AttributionFacts): Attribution {
  const { parent, parentIs, entries } = facts;
  const [client, why] = decide(facts);
  const usable = entries.filter(({ overriddenBy }) => !overriddenBy);
  const entry = usable.find((candidate) => candidate.client === client);
  const files = new Set(
    (entry ? [entry] : usable).map(({ name, file }) => `Its command is that of "${name}" in ${file}`),
  );
  const parentLine = parentIs
    ? `Its parent, PID ${parent?.pid}, is ${parentIs.client.label}: ${parentIs.path}`
    : parent && `Its parent, PID ${parent.pid} (${parent.name}), is no client that MCP Deck knows`;
  return { client, entry, evidence: [parentLine, ...files, why].filter((line) => line !== undefined) };
}
