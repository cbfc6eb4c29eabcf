import { acceleratorOf, COMMANDS, type CommandId } from '../../shared/desktop/commands';
import { runCommand } from './commands';

const IS_MAC = navigator.userAgent.includes('Mac');
const SYMBOLS: Record<string, string> = { Cmd: '⌘', Left: '←', Right: '→' };

const KEYS = new Map(
  COMMANDS.map((command) => [
    command.id,
    acceleratorOf(command, IS_MAC)
      ?.replace('CmdOrCtrl', IS_MAC ? 'Cmd' : 'Ctrl')
      .split('+') ?? [],
  ]),
);

export const shortcutOf = (id: CommandId): string | undefined =>
  KEYS.get(id)
    ?.map((key) => SYMBOLS[key] ?? key)
    .join(' ');

function isPressed(keys: string[], event: KeyboardEvent): boolean {
  const held = { Cmd: event.metaKey, Ctrl: event.ctrlKey, Alt: event.altKey, Shift: event.shiftKey };
  if (Object.entries(held).some(([modifier, isHeld]) => isHeld !== keys.includes(modifier))) return false;
  // Digits, and the letters of a non-Latin layout, are matched by their physical key.
  const isByPhysicalKey = event.code.startsWith('Digit') || event.key > '~';
  const pressed = (isByPhysicalKey ? event.code : event.key).replace(/^(Arrow|Digit|Key)/, '');
  return pressed.toLowerCase() === keys.at(-1)?.toLowerCase();
}

/** Electron never sees a shortcut that the page handles, so releasing Alt would focus its menu bar. */
function hideAltRelease(event: KeyboardEvent): void {
  if (event.key !== 'Alt') return;
  event.preventDefault();
  removeEventListener('keyup', hideAltRelease, true);
}

/** Electron's menu sees only the keys that the page leaves alone, so no command runs twice. */
export function runShortcut(event: KeyboardEvent): void {
  const [id] = [...KEYS].find(([, keys]) => isPressed(keys, event)) ?? [];
  if (!id) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.altKey) addEventListener('keyup', hideAltRelease, true);
  runCommand(id);
}
