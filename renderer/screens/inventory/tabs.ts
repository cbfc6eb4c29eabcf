import type { ListKind } from '../../../shared/inventory/lists';

/** The tab with no lists shows what the handshake said. */
export const INVENTORY_TABS: { id: string; label: string; kinds: ListKind[] }[] = [
  { id: 'tools', label: 'Tools', kinds: ['tools'] },
  { id: 'resources', label: 'Resources', kinds: ['resources', 'resourceTemplates'] },
  { id: 'prompts', label: 'Prompts', kinds: ['prompts'] },
  { id: 'capabilities', label: 'Capabilities', kinds: [] },
];
