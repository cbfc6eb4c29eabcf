import { formatCommandLine } from './command-line';

/** How a server is reached. */
type ReachKind = 'command' | 'url';

/** An entry, a definition, a `Launch` or an `Endpoint`. These are stored without a kind, so their fields tell it. */
export interface WrittenReach {
  command?: string;
  args?: string[];
  url?: string;
}

/** `text` is its command line or URL, and empty for an entry that has neither. */
export function describeReach({ command, args = [], url }: WrittenReach): { kind: ReachKind; text: string } {
  if (command !== undefined) return { kind: 'command', text: formatCommandLine({ command, args }) };
  return url ? { kind: 'url', text: url } : { kind: 'command', text: '' };
}

const COMMAND_WORDS = {
  title: 'Command',
  launch: 'Start a copy with MCP Deck as its client',
  risk: 'It would run as you.',
  examining: 'starts a copy',
  notExamined: 'It was not started',
  recorded: 'As it was started. Values of variables are never recorded.',
};

const WORDS: Record<ReachKind, typeof COMMAND_WORDS> = {
  command: COMMAND_WORDS,
  url: {
    title: 'URL',
    launch: 'Connect with MCP Deck as its client',
    risk: 'Its URL would be sent the variables named below.',
    examining: 'opens sessions',
    notExamined: 'It was not contacted',
    recorded: 'As it was reached, with recognised secrets masked.',
  },
};

/** What is said differently of each kind. */
export const wordsFor = (reach: WrittenReach) => WORDS[describeReach(reach).kind];
