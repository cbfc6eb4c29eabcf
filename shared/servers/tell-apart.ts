import { groupBy } from '../common/group-by';
import { nameIn, originIn, type ServerId } from './identity';

const endOf = (id: ServerId, steps: number) =>
  originIn(id)
    ?.split(/[\\/]+/)
    .slice(-steps)
    .join('/') ?? '';

/** For each server that shares its name with another, the shortest end of its origin that tells them apart. */
export function tellApart(ids: ServerId[]): Map<ServerId, string> {
  const groups = [...groupBy([...new Set(ids)].filter(originIn), nameIn).values()].filter(
    ({ length }) => length > 1,
  );
  return new Map(
    groups.flatMap((group) => {
      const areDistinct = (steps: number) =>
        new Set(group.map((id) => endOf(id, steps))).size === group.length;
      const steps = [1, 2, 3].find(areDistinct) ?? Infinity;
      return group.map((id) => [id, endOf(id, steps)] as const);
    }),
  );
}
