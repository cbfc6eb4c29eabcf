import { messagesIn, type Message } from '../protocol/messages';
import { rawMessage, type JournalRecord, type Mark } from './journal';

/** A part of a row, read back from the journal. */
export interface ReadPart {
  record: JournalRecord;
  line: string;
  bytes: number;
  member: number;
}

export function messageOfPart({ record, member }: ReadPart): Message | undefined {
  return 'message' in record ? messagesIn(record.message)[member] : undefined;
}

/** The exact text that crossed the wire, less what was masked. */
export function textOfPart({ record, line }: Pick<ReadPart, 'record' | 'line'>): string {
  if (record.from === 'deck') return JSON.stringify(record.event);
  return record.text ?? rawMessage(line);
}

export const MARK_WORDS: Record<Mark, string> = {
  sent: 'sent by MCP Deck',
  altered: 'altered by MCP Deck',
  withheld: 'not passed on',
  private: 'between MCP Deck and the server',
};
