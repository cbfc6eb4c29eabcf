import * as z from 'zod/mini';

const rectangle = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });
const placement = z.object({
  bounds: z.optional(rectangle),
  isMaximized: z.optional(z.boolean()),
  /** The page's fragment. */
  hash: z.optional(z.string().check(z.startsWith('#/'))),
});

export type Rectangle = z.output<typeof rectangle>;
/** Where the window was and what it showed. */
export type Placement = z.output<typeof placement>;

export const MIN_SIZE = { width: 800, height: 480 };
const FIRST_SIZE = { width: 1360, height: 860 };
/** So much of the title bar must be on a display for the user to take hold of it. */
const GRIP = { width: 120, height: 24 };

export function readPlacement(stored: unknown): Placement {
  return placement.safeParse(stored).data ?? {};
}

/** `areas` are the displays' work areas, the primary one first. Without a position, a window is centred. */
export function boundsWithin(bounds: Rectangle | undefined, areas: Rectangle[]): Partial<Rectangle> {
  if (!bounds) return FIRST_SIZE;
  const { x, y, width, height } = bounds;
  const home = areas.find(
    (area) =>
      Math.min(x + width, area.x + area.width) - Math.max(x, area.x) >= GRIP.width &&
      // A window that is snapped to the top on Windows begins a little above it.
      y >= area.y - GRIP.height / 2 &&
      y <= area.y + area.height - GRIP.height,
  );
  const room = home ?? areas[0] ?? FIRST_SIZE;
  return {
    ...(home && { x, y }),
    width: Math.max(MIN_SIZE.width, Math.min(width, room.width)),
    height: Math.max(MIN_SIZE.height, Math.min(height, room.height)),
  };
}
