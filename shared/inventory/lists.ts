export const LIST_KINDS = ['tools', 'resources', 'resourceTemplates', 'prompts'] as const;

/** Also the name of the field that holds the items in a list's result. */
export type ListKind = (typeof LIST_KINDS)[number];

export const CAPABILITIES = ['tools', 'resources', 'prompts'] as const;

interface ListFacts {
  method: string;
  capability: (typeof CAPABILITIES)[number];
  /** The field that tells one item from another. */
  key: string;
  noun: string;
}

export const LISTS: Record<ListKind, ListFacts> = {
  tools: { method: 'tools/list', capability: 'tools', key: 'name', noun: 'tool' },
  resources: { method: 'resources/list', capability: 'resources', key: 'uri', noun: 'resource' },
  resourceTemplates: {
    method: 'resources/templates/list',
    capability: 'resources',
    key: 'uriTemplate',
    noun: 'template',
  },
  prompts: { method: 'prompts/list', capability: 'prompts', key: 'name', noun: 'prompt' },
};

const KIND_BY_METHOD = new Map(LIST_KINDS.map((kind) => [LISTS[kind].method, kind]));

export function listKindOf(method: string): ListKind | undefined {
  return KIND_BY_METHOD.get(method);
}

export function listsChangedBy(method: string): ListKind[] {
  if (!method.endsWith('/list_changed')) return [];
  return LIST_KINDS.filter((kind) => method === `notifications/${LISTS[kind].capability}/list_changed`);
}

export function mapLists<T>(make: (kind: ListKind) => T): Record<ListKind, T> {
  return Object.fromEntries(LIST_KINDS.map((kind) => [kind, make(kind)])) as Record<ListKind, T>;
}

/** With no counts, the earlier list is not known, so it may have changed. */
export interface ListChange {
  kind: ListKind;
  counts?: { added: number; changed: number; removed: number };
}
