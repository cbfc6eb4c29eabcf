import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

const FONT = '"JetBrains Mono Variable"';
const SCROLLBACK_LINES = 20_000;
/** xterm lets the page draw only between writes, so long text is split. */
const PIECE_CHARACTERS = 8192;

const DARK = {
  background: '#0f1115',
  foreground: '#e4e7ee',
  red: '#f4776f',
  green: '#4cc38a',
  yellow: '#e5b454',
  blue: '#7aa2ff',
  magenta: '#d99bf0',
  brightBlack: '#98a1b3',
};
const LIGHT = {
  background: '#ffffff',
  foreground: '#1a1e27',
  red: '#b0231b',
  green: '#0d663c',
  yellow: '#7d5200',
  blue: '#2451c4',
  magenta: '#86289f',
  brightBlack: '#535c6e',
};

export interface ReadOnlyTerminal {
  /** Resolves once the terminal has taken it all in. */
  write(text: string): Promise<void>;
  /** All that it holds, without colour or wrapping. */
  text(): string;
  setDark(isDark: boolean): void;
  dispose(): void;
}

export async function openTerminal(element: HTMLElement): Promise<ReadOnlyTerminal> {
  // xterm measures its font once.
  await document.fonts.load(`12px ${FONT}`);
  Terminal.strings.promptLabel = 'Lines of the console';
  const terminal = new Terminal({
    fontFamily: `${FONT}, monospace`,
    fontSize: 12,
    lineHeight: 1.2,
    scrollback: SCROLLBACK_LINES,
    disableStdin: true,
    cursorInactiveStyle: 'none',
    drawBoldTextInBrightColors: false,
    minimumContrastRatio: 4.5,
  });
  const fit = new FitAddon();
  const resizing = new ResizeObserver(() => fit.fit());
  terminal.loadAddon(fit);
  terminal.open(element);
  fit.fit();
  // Keys only scroll, so that Tab and Copy keep their usual meaning.
  terminal.attachCustomKeyEventHandler(({ type, key }) => {
    const [page, all] = [terminal.rows - 1, terminal.buffer.active.length];
    const lines = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -all, End: all }[key];
    if (lines && type === 'keydown') terminal.scrollLines(lines);
    return false;
  });
  terminal.write('\x1b[?25l');
  resizing.observe(element);
  return {
    write(text) {
      for (let at = 0; at < text.length; at += PIECE_CHARACTERS)
        terminal.write(text.slice(at, at + PIECE_CHARACTERS));
      // A terminal ignores NUL, and xterm may take an empty write for the end of its queue.
      return new Promise((resolve) => terminal.write('\0', resolve));
    },
    text() {
      const buffer = terminal.buffer.active;
      const rows = Array.from({ length: buffer.length }, (_, at) => buffer.getLine(at));
      return rows
        .map((row) => (row?.isWrapped ? '' : '\n') + (row?.translateToString(true) ?? ''))
        .join('')
        .trim();
    },
    setDark(isDark) {
      terminal.options.theme = { ...(isDark ? DARK : LIGHT), selectionBackground: '#7aa2ff55' };
    },
    dispose() {
      resizing.disconnect();
      terminal.dispose();
    },
  };
}
