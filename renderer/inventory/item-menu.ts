import type { ListKind } from '../../shared/inventory/lists';
import { termFor } from '../../shared/traffic/filter';
import { attempt } from '../app/deck.svelte';
import { go } from '../app/route.svelte';
import type { MenuItem } from '../common/menu';

const copy = (text: string) => attempt(navigator.clipboard.writeText(text));

export function itemMenu(
  instance: string,
  { kind, item, label }: { kind: ListKind; item: unknown; label: string },
): MenuItem[][] {
  const filter = termFor(kind === 'tools' ? 'tool' : undefined, label);
  return [
    [{ label: 'Show in traffic', action: () => go('instance', instance, 'traffic', filter) }],
    [
      { label: kind.startsWith('resource') ? 'Copy URI' : 'Copy name', action: () => copy(label) },
      { label: 'Copy definition', action: () => copy(JSON.stringify(item, null, 2)) },
    ],
  ];
}
