import { isSameJson, limitDepth } from '../common/json';
import { byName } from '../inventory/items';
import { LIST_KINDS, type ListChange } from '../inventory/lists';
import type { Lists } from './replay';

export function changesBetween(before: Lists, after: Lists): ListChange[] {
  return LIST_KINDS.flatMap((kind): ListChange | [] => {
    const [old, now = []] = [before.get(kind), after.get(kind)];
    if (!old) return after.has(kind) && now.length > 0 ? { kind } : [];
    const [a, b] = [old, now].map((items) => byName(kind, limitDepth(items) as unknown[])) as [
      Map<string, unknown>,
      Map<string, unknown>,
    ];
    const kept = [...a.keys()].filter((name) => b.has(name));
    const changed = kept.filter((name) => !isSameJson(a.get(name), b.get(name))).length;
    const counts = { added: b.size - kept.length, changed, removed: a.size - kept.length };
    return Object.values(counts).some(Boolean) ? { kind, counts } : [];
  });
}
