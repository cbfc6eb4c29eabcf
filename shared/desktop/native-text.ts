import { truncate } from '../common/format';
import { plainLine } from '../common/terminal-text';

const LABEL_LENGTH = 80;
const BODY_LENGTH = 240;
const LOOKALIKES: Record<string, string> = { '<': '‹', '>': '›', '&': '＆' };

export function oneLine(text: string, length = LABEL_LENGTH): string {
  return truncate(plainLine(text.replace(/\s+/g, ' ')), length);
}

/** In a native menu, a single `&` marks a mnemonic and is not shown. */
export function menuLabel(text: string): string {
  return oneLine(text).replaceAll('&', '&&');
}

/** Some Linux desktops read a notification's body as markup, and the others would show its escapes. */
export function notificationBody(text: string, platform: string): string {
  const line = oneLine(text, BODY_LENGTH);
  return platform === 'linux' ? line.replace(/[<>&]/g, (char) => LOOKALIKES[char] ?? '') : line;
}
