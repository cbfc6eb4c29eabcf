/** What is known for sure of how a client reads its config. Where nothing is, a rule warns at most. */
export interface ReadingHabits {
  comments?: 'read' | 'rejected';
  trailingCommas?: 'read' | 'rejected';
  rejectsBom?: true;
  /** It refuses a number or a boolean among the arguments and variables. */
  wantsText?: true;
  /** It expands nothing beyond the syntaxes listed for it. */
  expandsNoMore?: true;
  ignoresCwd?: true;
  /** Its `command` is a list that holds the arguments too. */
  commandIsList?: true;
  /** An entry with a URL must say its `type`. */
  needsUrlType?: true;
  /** On Windows it does not start a batch file by itself. */
  needsCmd?: true;
}

const STRICT = { comments: 'rejected', trailingCommas: 'rejected' } as const;
const JSONC = { comments: 'read', trailingCommas: 'read' } as const;

const HABITS = new Map<string, ReadingHabits>([
  ['claude-desktop', { ...STRICT, rejectsBom: true, expandsNoMore: true, ignoresCwd: true }],
  [
    'claude-code',
    { ...STRICT, wantsText: true, expandsNoMore: true, ignoresCwd: true, needsUrlType: true, needsCmd: true },
  ],
  ['codex', { wantsText: true, expandsNoMore: true }],
  ['gemini-cli', { comments: 'read', expandsNoMore: true }],
  ['opencode', { ...JSONC, expandsNoMore: true, commandIsList: true }],
  ['copilot-cli', { comments: 'read', expandsNoMore: true }],
  ['cursor', { trailingCommas: 'rejected' }],
  ['vscode', JSONC],
  ['zed', JSONC],
  ['cline', STRICT],
  ['roo', STRICT],
  ['kilo', JSONC],
  ['continue', JSONC],
]);

export const habitsOf = (client: string): ReadingHabits => HABITS.get(client) ?? {};
