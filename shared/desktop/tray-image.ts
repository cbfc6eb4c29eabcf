import type { HealthLevel } from '../health/health';

export const TRAY_PIXELS = 32;
/** Each way within a pixel, for smooth edges. */
const SAMPLES = 4;

interface Mark {
  /** Blue, green, red. Readable on a light panel and on a dark one. */
  colour: number[];
  /** From -1 to 1 each way, downwards. */
  covers: (x: number, y: number) => boolean;
}

/** The window's status marks. macOS shows no colour, so the shape alone must tell. */
const MARKS: Record<HealthLevel, Mark> = {
  failing: { colour: [0x3e, 0x48, 0xe5], covers: (x, y) => Math.max(Math.abs(x), Math.abs(y)) < 0.92 },
  warning: { colour: [0x12, 0x96, 0xd9], covers: (x, y) => y < 0.92 && Math.abs(x) < (y + 1) * 0.56 },
  ok: { colour: [0x68, 0xa5, 0x2a], covers: (x, y) => Math.hypot(x, y) < 1 },
  unknown: { colour: [0x9c, 0x8e, 0x86], covers: (x, y) => Math.abs(Math.hypot(x, y) - 0.86) < 0.14 },
};

/** The mark above a bar, as premultiplied BGRA. */
export function trayBitmap(level: HealthLevel): Uint8Array {
  const { colour, covers } = MARKS[level];
  const isInk = (x: number, y: number) =>
    y < 26 ? covers((x - 16) / 11, (y - 13) / 11) : y < 30 && Math.abs(x - 16) < 14;
  const bitmap = new Uint8Array(TRAY_PIXELS ** 2 * 4);
  for (let pixel = 0; pixel < TRAY_PIXELS ** 2; pixel++) {
    const [x, y] = [pixel % TRAY_PIXELS, Math.floor(pixel / TRAY_PIXELS)];
    let inked = 0;
    for (let down = 0.5; down < SAMPLES; down++)
      for (let across = 0.5; across < SAMPLES; across++)
        if (isInk(x + across / SAMPLES, y + down / SAMPLES)) inked++;
    bitmap.set(
      [...colour, 0xff].map((value) => (value * inked) / SAMPLES ** 2),
      pixel * 4,
    );
  }
  return bitmap;
}
