import { expect, test } from 'vitest';
import { menuLabel, notificationBody } from '../../../../shared/desktop/native-text.ts';

test("a server's text is neither markup nor a mnemonic", () => {
  expect(notificationBody('\x1b[31m<a href="x">a</a>\n&amp;', 'linux')).toBe('‹a href="x"›a‹/a› ＆amp;');
  expect(notificationBody('a < b', 'darwin')).toBe('a < b');
  expect(menuLabel('R&D\tx')).toBe('R&&D x');
});
