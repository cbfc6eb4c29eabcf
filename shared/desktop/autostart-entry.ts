const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t', '%': '%%' };

/** The Desktop Entry Specification quotes a word first, and then escapes the whole as a string. */
function execWord(word: string): string {
  const quoted = /^[\w/.=:+-]+$/.test(word) ? word : `"${word.replace(/["`$\\]/g, '\\$&')}"`;
  return quoted.replace(/[\\\n\r\t%]/g, (char) => ESCAPES[char] ?? char);
}

/** An XDG autostart file that runs `command`. */
export function autostartEntry(command: string[]): string {
  return `[Desktop Entry]\nType=Application\nName=MCP Deck\nIcon=mcpdeck\nExec=${command.map(execWord).join(' ')}\n`;
}

/** A desktop's own settings switch an entry off with one of these lines. */
export function isEntryOn(text: string): boolean {
  return !/^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)\b/m.test(text);
}
