import { formatBytes, formatClock, formatDuration } from '../../../../shared/common/format';
import { escapeControls, plainLine } from '../../../../shared/common/terminal-text';
import { describeEvent, isTrouble } from '../../../../shared/session/events';
import { rawMessage } from '../../../../shared/session/journal';
import { MARK_WORDS } from '../../../../shared/session/parts';
import { describeRow } from '../../../../shared/traffic/describe';
import { jsonTokens } from '../../../../shared/traffic/json-tokens';
import type { RowFacts } from '../../../../shared/traffic/row-facts';
import { isProblem } from '../../../../shared/traffic/traits';
import { numberedJson } from '../../../../shared/transfer/export-forms';
import type { LogForm, LogLine } from '../../../core/traffic/log-filter';
import { styled } from '../../common/output';

const ARROWS = { client: '→', server: '←', stderr: '·', deck: '#' };

/** A CR in JSON text can only be white space, where an escape would not be valid. */
const messageText = (line: string) => rawMessage(line).replaceAll('\r', ' ');

function asJson({ record, line, seq }: LogLine): string {
  const isOurs =
    record.from !== 'deck' &&
    (record.mark === 'sent' || (record.mark === 'private' && record.from === 'client'));
  const author = isOurs ? { from: 'deck', to: record.from === 'client' ? 'server' : 'client' } : {};
  return escapeControls(numberedJson(record, line, seq, author).replaceAll('\r', ' '));
}

/** Leaves out an HTTP exchange that shows nothing new. */
function asCompact({ record, line }: LogLine): string | undefined {
  if (record.from === 'deck' && record.event.type === 'http' && record.event.routine) return undefined;
  const start = `${styled(formatClock(record.time), 'dim')} ${ARROWS[record.from]} `;
  if (record.from === 'deck')
    return start + styled(describeEvent(record.event), isTrouble(record.event) ? 'red' : 'bold');
  if (record.text === undefined)
    return (
      start +
      (record.mark ? styled(`[${MARK_WORDS[record.mark]}] `, 'dim') : '') +
      styled(messageText(line)) +
      (record.partial && !record.omitted ? styled(' [payload not in the log]', 'dim') : '')
    );
  if (record.from === 'stderr') return start + styled(plainLine(record.text), 'dim');
  return (
    start +
    styled(
      record.cutFrom ? `${record.text}… [cut from ${record.cutFrom} bytes]` : `[not JSON] ${record.text}`,
      'yellow',
    )
  );
}

/** A heading that says what a message is, and then the message, indented. */
function asPretty(line: LogLine, facts: RowFacts): string | undefined {
  const { record } = line;
  if (record.from === 'deck' || record.text !== undefined) return asCompact(line);
  const { kind, status, took, size, tool, method } = facts;
  const isAnswer = facts.line?.isAnswer === true;
  const words = [
    isAnswer ? tool || method : describeRow({ ...line, bytes: 0, member: 0 }).label,
    isAnswer && status,
    isAnswer && took !== undefined && formatDuration(took),
    formatBytes(size),
    record.mark && MARK_WORDS[record.mark],
  ];
  const isBad = kind !== 'request' && isProblem(kind, status);
  const heading = styled(words.filter(Boolean).join(' · '), isBad ? 'red' : 'bold');
  const body = styled(
    jsonTokens(messageText(line.line))
      .map(({ text }) => text)
      .join(''),
  ).replaceAll('\n', '\n  ');
  return `${styled(formatClock(record.time), 'dim')} ${ARROWS[record.from]} ${heading}\n  ${body}`;
}

export const FORMS = {
  json: { print: asJson, showsSeq: true },
  compact: { print: asCompact },
  pretty: { print: asPretty, showsPairing: true },
} satisfies Record<string, LogForm>;
