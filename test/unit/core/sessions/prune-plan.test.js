import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planPruning } from '../../../../electron/core/sessions/prune-plan';

const sum = (sessions) => sessions.reduce((total, { bytes }) => total + bytes, 0);

test('a plan spares what it must, and either makes room or stops a live session', () => {
  const rarely = fc.nat(4).map((roll) => roll === 0);
  const session = fc.record({
    header: fc.record({ name: fc.constantFrom(...'abcd'), startedAt: fc.nat(), imported: rarely }),
    bytes: fc.nat(1000),
    pinned: rarely,
    live: rarely,
  });
  fc.assert(
    fc.property(fc.array(session, { size: 'medium' }), fc.integer({ min: 1, max: 8000 }), (some, limit) => {
      const stored = some.map((one, id) => ({ ...one, id }));
      const { toDelete, crowding } = planPruning(stored, limit);
      const counted = stored.filter(({ pinned, header }) => !pinned && !header.imported);
      const share = limit / new Set(counted.map(({ header }) => header.name)).size;
      for (const one of toDelete) {
        expect(counted.includes(one) && !one.live).toBe(true);
        expect(sum(counted.filter(({ header }) => header.name === one.header.name))).toBeGreaterThan(share);
      }
      const left = sum(counted) - sum(toDelete);
      expect(left <= limit || crowding.length > 0).toBe(true);
      if (toDelete.length > 0) expect(left + toDelete.at(-1).bytes).toBeGreaterThan(limit);
    }),
    { numRuns: 500 },
  );
});
