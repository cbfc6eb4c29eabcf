import { expect, test } from 'vitest';
import { trayBitmap } from '../../../../shared/desktop/tray-image.ts';

test('each health has a shape of its own in the tray', () => {
  const alpha = (level) => String(trayBitmap(level).filter((_, at) => at % 4 === 3));
  expect(new Set(['ok', 'warning', 'failing', 'unknown'].map(alpha)).size).toBe(4);
});
