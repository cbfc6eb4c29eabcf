import * as z from 'zod/mini';
import { DECK_CLIENT } from '../clients/identity';

const flag = z._default(z.boolean('must be true or false'), true);

/** How MCP Deck presents itself to a server that it launches. */
export const persona = z.object({
  era: z._default(z.enum(['auto', 'legacy', 'modern'], 'must be auto, legacy or modern'), 'auto'),
  name: z._default(z.string('must be text').check(z.minLength(1, 'must not be empty')), DECK_CLIENT),
  elicitation: flag,
  sampling: flag,
  roots: flag,
  /** What `roots/list` is answered with: folders or URIs. */
  rootList: z._default(z.array(z.string('must be text'), 'must be a list'), []),
});

export type Persona = z.output<typeof persona>;

export const DEFAULT_PERSONA = persona.parse({});

type Preset = Omit<Persona, 'rootList'>;

const preset = (name: string, era: Persona['era'], ...declared: string[]): Preset => ({
  name,
  era,
  elicitation: declared.includes('elicitation'),
  sampling: declared.includes('sampling'),
  roots: declared.includes('roots'),
});

/** By client id, what that client sends in its handshake. */
export const PRESETS: Record<string, Preset> = {
  [DECK_CLIENT]: preset(DECK_CLIENT, 'auto', 'elicitation', 'sampling', 'roots'),
  'claude-code': preset('claude-code', 'auto', 'roots', 'elicitation'),
  'claude-desktop': preset('claude-ai', 'auto'),
  codex: preset('codex-mcp-client', 'auto', 'elicitation'),
  'copilot-cli': preset('copilot-cli', 'auto', 'sampling', 'elicitation'),
  cursor: preset('cursor-vscode', 'legacy', 'roots', 'elicitation'),
  'gemini-cli': preset('gemini-cli-mcp-client', 'legacy', 'roots'),
  opencode: preset('opencode', 'legacy', 'roots'),
  vscode: preset('Visual Studio Code', 'legacy', 'roots', 'sampling', 'elicitation'),
};
