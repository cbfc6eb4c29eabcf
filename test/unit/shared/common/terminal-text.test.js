import { expect, test } from 'vitest';
import { keepColourOnly } from '../../../../shared/common/terminal-text';

test('the console keeps colour, and nothing that clears, moves or links', () => {
  expect(keepColourOnly('\x1b[2J\x1bc\x1b[3A\x1b[31ma\x1b[0m\x1b]52;c;eA==\x07\x1b[?1049hb')).toBe(
    '\x1b[31ma\x1b[0mb',
  );
});
