import { expect, test } from 'vitest';
import { boundsWithin, readPlacement } from '../../../../shared/desktop/placement.ts';

test('a position is kept only while it is on a display', () => {
  const [laptop, left] = [0, -1440].map((x) => ({ x, y: 25, width: 1440, height: 875 }));
  const bounds = { x: -1400, y: 100, width: 1000, height: 700 };
  expect(boundsWithin(bounds, [laptop, left])).toEqual(bounds);
  expect(boundsWithin({ ...bounds, height: 2000 }, [laptop])).toEqual({ width: 1000, height: 875 });
  for (const stored of [undefined, [], { bounds: { x: 'a' } }, { hash: 'x' }])
    expect(readPlacement(stored)).toEqual({});
});
