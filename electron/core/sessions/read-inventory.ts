import { asArray, asObject, asString, limitDepth, type JsonObject } from '../../../shared/common/json';
import type { Inventory, InventoryList } from '../../../shared/inventory/inventory';
import { LISTS, mapLists, type ListKind } from '../../../shared/inventory/lists';
import type { Place } from '../../../shared/session/journal';
import { messageOfPart } from '../../../shared/session/parts';
import type { SeenInventory } from '../../../shared/session/state';
import { readPart } from './journal-reader';

function resultAt(file: string, { place, member }: { place: Place; member: number }): JsonObject {
  const message = messageOfPart(readPart(file, { ...place, member }));
  return message?.kind === 'response' ? asObject(limitDepth(message.result)) : {};
}

function readList(file: string, seen: SeenInventory, kind: ListKind): InventoryList {
  const list = seen.lists[kind];
  if (!list) {
    const isOffered = seen.offers?.includes(LISTS[kind].capability) ?? true;
    return { items: [], coverage: isOffered ? 'unseen' : 'not-offered', outdated: false };
  }
  return {
    items: list.pages.flatMap((page) => asArray(resultAt(file, page)[kind]).slice(0, page.count)),
    coverage: list.paging.nextCursor === undefined && !list.error ? 'complete' : 'partial',
    outdated: list.outdated,
    problem: list.error ?? list.paging.problem,
  };
}

/** Reads back from the journal what the digest says that the client was shown. */
export function readInventory(file: string, seen: SeenInventory): Inventory {
  const handshake = seen.handshake ? resultAt(file, seen.handshake) : {};
  return {
    server: seen.server,
    protocolVersion: seen.protocolVersion,
    capabilities: seen.handshake && asObject(handshake.capabilities),
    instructions: asString(handshake.instructions),
    lists: mapLists((kind) => readList(file, seen, kind)),
  };
}
