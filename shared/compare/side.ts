import type { ServerId } from '../servers/identity';

const COMMAND = 'cmd:';
export const PREVIOUS = 'prev';
/** An entry's id is its session, its run and a count. */
const IN_HISTORY = new RegExp(String.raw`^(.+)@(${PREVIOUS}|[\w-]+-\d+-\d+)$`, 's');

/** A side of a comparison, as the window's address and the command line both write it. */
export type SideText =
  | { kind: 'command'; line: string }
  | { kind: 'history'; server: ServerId; entry: string }
  /** A file that has been opened for this comparison. */
  | { kind: 'opened'; id: string }
  /** A session's id, or on the command line also `latest`, a file, a URL or a server's name. */
  | { kind: 'word'; word: string; run?: number };

export function parseSide(text: string): SideText {
  if (text.startsWith(COMMAND)) return { kind: 'command', line: text.slice(COMMAND.length) };
  if (/^#\w+$/.test(text)) return { kind: 'opened', id: text };
  const [, server, entry] = IN_HISTORY.exec(text) ?? [];
  if (server !== undefined && entry !== undefined) return { kind: 'history', server, entry };
  const [, word = text, run] = /^([\w-]+)\.(\d+)$/.exec(text) ?? [];
  return { kind: 'word', word, run: run === undefined ? undefined : Number(run) };
}

export const historySideText = (server: ServerId, entry: string) => `${server}@${entry}`;

export const sessionSideText = (session: string, run?: number) =>
  run === undefined ? session : `${session}.${run}`;
