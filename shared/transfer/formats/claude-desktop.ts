import { isObject, tryParseJson } from '../../common/json';
import { envelopeOf } from '../../protocol/envelope';
import type { Peer } from '../../protocol/messages';
import type { DeckEvent } from '../../session/journal';
import {
  isBlank,
  ISO_TIME,
  matching,
  note,
  timeOf,
  unreadable,
  type Entry,
  type ImportFormat,
} from '../format';

const START = new RegExp(String.raw`(${ISO_TIME}) \[(.{1,200}?)\] \[(info|warn|error|debug)\] `);
const MESSAGE = /^Message from (client|server): /;
const EMPTY_TAIL = ' { metadata: undefined }';
const CUT = /\[\d+ chars truncated\]/;
const ID = String.raw`id=(-?\d+(?!\S)|"[^"\\]*"|\S+)`;
/** Builds from July 2026 on log no more than this. */
const OUTLINE = new RegExp(
  String.raw`^(?:method=("[^"\\]*")(?: ${ID})?|${ID} (result|error)(?:\D{1,8}?(-\d+))?)`,
);
const CLIENT_LEFT = /^(Client transport closed|Shutting down server|Server transport closed \()/;
const ENVELOPE_CHARACTERS = 1024;

/** The message without its payload, from a summary of it or from the two ends that were kept. */
function outlineOf(text: string): string | undefined {
  const [found, method, requestId, answerId, outcome, code] = OUTLINE.exec(text) ?? [];
  if (!found) {
    const envelope = envelopeOf(text.slice(0, ENVELOPE_CHARACTERS), text.slice(-ENVELOPE_CHARACTERS));
    return envelope && ('id' in envelope || 'method' in envelope)
      ? JSON.stringify({ jsonrpc: '2.0', ...envelope })
      : undefined;
  }
  const id = requestId ?? answerId;
  const fields = [
    '"jsonrpc":"2.0"',
    id && `"id":${tryParseJson(id) === undefined ? JSON.stringify(id) : id}`,
    method ? `"method":${method}` : `"${outcome}":{${outcome === 'error' && code ? `"code":${code}` : ''}}`,
  ];
  const outline = `{${fields.filter(Boolean).join(',')}}`;
  return isObject(tryParseJson(outline)) ? outline : undefined;
}

function* messageEntries(from: Peer, logged: string, time?: number): Generator<Entry, void> {
  const tail = logged.lastIndexOf(' { metadata: ');
  const text = logged.endsWith('} {')
    ? logged.slice(0, -2)
    : tail > 0 && tryParseJson(logged) === undefined
      ? logged.slice(0, tail)
      : logged;
  if (/^[{[]/.test(text) && tryParseJson(text) !== undefined)
    // A cut from inside one string to inside another leaves valid JSON that was never sent.
    return void (yield { time, from, text, flags: CUT.test(text) ? { partial: true } : {} });
  const outline = outlineOf(text);
  if (outline) yield { time, from, text: outline, flags: { partial: true } };
  if (!outline || text.startsWith('{')) yield { ...unreadable(text), time };
}

/** Turns what Claude Desktop says of a connection into events. It calls even a close that it asked for unexpected. */
function connectionReader(): (text: string) => DeckEvent | undefined {
  let closedBy: Peer | 'reported' | undefined;
  return (text) => {
    if (text.startsWith('Initializing server')) {
      closedBy = undefined;
      return { type: 'run', run: 0 };
    }
    const [, command] = /^spawn (.+) ENOENT\b/.exec(text) ?? [];
    if (command && closedBy !== 'reported') {
      closedBy = 'reported';
      const launch = { command, args: [], cwd: '', envNames: [] };
      return {
        type: 'spawn-error',
        run: 0,
        code: 'command-not-found',
        reason: `${command} was not found`,
        ...launch,
      };
    }
    if (CLIENT_LEFT.test(text) && !closedBy) {
      closedBy = 'client';
      return { type: 'client-closed' };
    }
    if (text.startsWith('Server transport closed')) closedBy ??= 'server';
    if (!text.startsWith('Server transport closed unexpectedly') || closedBy !== 'server') return undefined;
    closedBy = 'reported';
    return { type: 'exit', run: 0, code: null, signal: null };
  };
}

export const CLAUDE_DESKTOP: ImportFormat = {
  id: 'claude-desktop',
  label: "Claude Desktop's mcp-server-*.log",
  times: 'exact',
  client: 'claude-ai',
  // Its stderr may hold any number of lines that look like another format's.
  score: (sample) => matching(START)(sample) * sample.length,
  header: (sample) => ({ name: sample.map((line) => START.exec(line)?.[2]).find(Boolean) }),
  *read({ lines }) {
    const eventOf = connectionReader();
    let isInTail = false;
    for (const { text: line } of lines) {
      const start = START.exec(line);
      if (!start) {
        if (!isBlank(line))
          yield isInTail && /^[\s}]/.test(line) ? note(line) : { from: 'stderr', text: line };
        isInTail &&= !line.startsWith('}');
        continue;
      }
      // The server's stderr goes to the same file, and need not end its line.
      if (start.index > 0) yield { from: 'stderr', text: line.slice(0, start.index) };
      const time = timeOf(start[1] ?? '');
      const rest = line.slice(start.index + start[0].length).trimEnd();
      const text = rest.endsWith(EMPTY_TAIL) ? rest.slice(0, -EMPTY_TAIL.length) : rest;
      isInTail = text.endsWith(' {');
      const [lead, from] = MESSAGE.exec(text) ?? [];
      if (lead) {
        yield* messageEntries(from as Peer, text.slice(lead.length), time);
        continue;
      }
      const event = eventOf(text);
      if (event?.type !== 'run') yield note(text, time, start[3] === 'error');
      if (event) yield { time, from: 'deck', event };
    }
  },
};
