import type { ListKind } from '../../../shared/inventory/lists';
import { termFor } from '../../../shared/traffic/filter';
import { copyText } from '../../common/copy-text';
import type { MenuItem } from '../../common/menu';
import { go } from '../../state/route.svelte';

export function itemMenu(
  instance: string,
  { kind, item, label }: { kind: ListKind; item: unknown; label: string },
): MenuItem[][] {
  const filter = termFor(kind === 'tools' ? 'tool' : undefined, label);
  return [
    [{ label: 'Show in traffic', action: () => go('instance', instance, 'traffic', filter) }],
    [
      { label: kind.startsWith('resource') ? 'Copy URI' : 'Copy name', action: () => copyText(label) },
      { label: 'Copy definition', action: () => copyText(JSON.stringify(item, null, 2)) },
    ],
  ];
}
