import { expect, test } from 'vitest';
import { autostartEntry, isEntryOn } from '../../../../shared/desktop/autostart-entry.ts';

test('an autostart entry quotes as the Desktop Entry Specification says', () => {
  const text = autostartEntry(['/opt/MCP Deck/mcpdeck', '--node=/n', '$a\\b 5%']);
  expect(text).toContain(String.raw`Exec="/opt/MCP Deck/mcpdeck" --node=/n "\\$a\\\\b 5%%"`);
  expect([text, `${text}Hidden=true\n`].map(isEntryOn)).toEqual([true, false]);
});
