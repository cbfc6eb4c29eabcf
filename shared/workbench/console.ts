import * as z from 'zod/mini';
import { stringifyExact, tryParseExact } from '../common/exact-json';
import { formatClock, truncate } from '../common/format';
import { asString, limitDepth, type JsonObject } from '../common/json';
import { escapeControls, keepColourOnly, plainLine } from '../common/terminal-text';
import { messagesIn } from '../protocol/messages';
import { describeEvent } from '../session/events';
import { parseRecord, rawMessage, type DeckEvent } from '../session/journal';
import { LOG_LEVELS, type LogLevel } from './log-levels';

export const consoleFilter = z.object({
  source: z.enum(['all', 'stderr', 'log']),
  /** The mildest that is shown. stderr has no levels. */
  level: z.enum(LOG_LEVELS),
  search: z.string().check(z.maxLength(1000)),
});

export type ConsoleFilter = z.output<typeof consoleFilter>;

/** Only `stderr` may hold escape sequences. A `log` has whatever level its server gave. */
export type ConsoleLine = { time: number; text: string } & (
  { source: 'stderr' | 'event' } | { source: 'log'; level: string }
);

const LINE_CHARACTERS = 20_000;
const LABEL_WIDTH = 'emergency'.length;
const QUIET = '90';
const LEVEL_STYLES: Record<LogLevel, string> = {
  debug: QUIET,
  info: '34',
  notice: '32',
  warning: '33',
  error: '31',
  critical: '1;31',
  alert: '1;35',
  emergency: '1;7;31',
};
const RUN_BOUNDARIES = new Set<DeckEvent['type']>([
  'spawn',
  'spawn-error',
  'exit',
  'swap',
  'restart-failed',
  'connect',
  'disconnect',
  'http-failed',
  'gap',
  'unfinished-line',
]);

const logsIn = (frame: unknown): JsonObject[] =>
  messagesIn(frame).flatMap((message) =>
    message.kind === 'notification' && message.method === 'notifications/message' ? [message.params] : [],
  );

function logLine(time: number, { level, logger, data }: JsonObject): ConsoleLine {
  const text = asString(data) ?? (data === undefined ? '' : stringifyExact(limitDepth(data)));
  const name = asString(logger);
  return {
    time,
    source: 'log',
    level: asString(level) ?? 'no level',
    text: name ? `[${name}] ${text}` : text,
  };
}

/** What one line of a journal adds to the console. */
export function consoleLines(journalLine: string): ConsoleLine[] {
  const record = parseRecord(journalLine);
  const { time } = record;
  if (record.from === 'deck')
    return RUN_BOUNDARIES.has(record.event.type)
      ? [{ time, source: 'event', text: describeEvent(record.event) }]
      : [];
  if (record.from === 'stderr') return [{ time, source: 'stderr', text: record.text ?? '' }];
  const isServersOwn = record.from === 'server' && record.mark !== 'sent' && record.mark !== 'altered';
  if (!isServersOwn || logsIn(record.message).length === 0) return [];
  return logsIn(tryParseExact(rawMessage(journalLine))).map((params) => logLine(time, params));
}

const levelOf = (word: string) => LOG_LEVELS.find((level) => level === word);

/** A level that is not one of the eight cannot be ranked, so no level hides it. */
export function passes(line: ConsoleLine, { source, level, search }: ConsoleFilter): boolean {
  if (line.source !== 'event' && source !== 'all' && source !== line.source) return false;
  const own = line.source === 'log' ? levelOf(line.level) : undefined;
  if (own && LOG_LEVELS.indexOf(own) < LOG_LEVELS.indexOf(level)) return false;
  if (search === '') return true;
  const text = line.source === 'log' ? `${line.level} ${line.text}` : plainLine(line.text);
  return text.toLowerCase().includes(search.toLowerCase());
}

/** Writes in a style of ours, then restores any colour that stderr has left switched on. */
const aside = (text: string, width: number) => `\x1b7\x1b[0m${text}\x1b8\x1b[${width}C`;
const styled = (style: string, text: string) => `\x1b[0;${style}m${text}\x1b[0m`;

/** The line for a terminal: its time, its level or source, and its text. */
export function paint(line: ConsoleLine): string {
  const clock = formatClock(line.time);
  const width = clock.length + LABEL_WIDTH + 2;
  const margin = (style: string, label: string) =>
    `${styled(QUIET, clock)} ${styled(style, label)}${' '.repeat(LABEL_WIDTH + 1 - label.length)}`;
  const text = line.text.slice(0, LINE_CHARACTERS);
  const end = `${text === line.text ? '' : styled(QUIET, ' [line cut; Traffic has more]')}\r\n`;
  if (line.source === 'log') {
    const level = levelOf(line.level);
    const label = truncate(plainLine(line.level).replaceAll('\t', ' '), LABEL_WIDTH);
    const rows = text.trimEnd().split(/\r?\n/).map(escapeControls);
    return margin(level ? LEVEL_STYLES[level] : '0', label) + rows.join(`\r\n${' '.repeat(width)}`) + end;
  }
  if (line.source === 'event') return styled(QUIET, `${clock} ── ${escapeControls(text)}`) + end;
  // A progress bar returns to the first column, which is ours.
  // eslint-disable-next-line no-control-regex -- it finds escape sequences
  const parts = keepColourOnly(text).split(/\r|\x1b\[[01]?G/);
  return parts.map((part) => aside(margin(QUIET, 'stderr'), width) + part).join('\r') + end;
}
