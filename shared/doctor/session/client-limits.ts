import { CLIENTS } from '../../clients/registry';
import { clientOf, type Situation } from './situation';

/** How a client takes what a server sends. What is not known is left out. */
interface Limits {
  /** It is known to carry on after a whole line of text on stdout. */
  skipsText?: true;
  /** It does not read stdout with the TypeScript SDK, so that SDK's cap on a line does not apply. */
  ownReader?: true;
  /** It opens with `server/discover`, and then does this if the server exits. */
  afterProbeExit?: 'starts it again' | 'gives up';
  /** Of a result's text. `varies` if it depends on the model. */
  resultCap?: { characters: number; beyond: string; raisedBy?: string; varies?: true };
}

const LIMITS: Record<string, Limits> = {
  'claude-code': {
    skipsText: true,
    afterProbeExit: 'starts it again',
    // 25,000 tokens, at about four characters each.
    resultCap: {
      characters: 100_000,
      beyond: 'saves it to a file instead of showing it to the model',
      raisedBy: 'MAX_MCP_OUTPUT_TOKENS',
    },
  },
  codex: {
    skipsText: true,
    ownReader: true,
    afterProbeExit: 'starts it again',
    resultCap: { characters: 12_000, beyond: 'may cut it', varies: true },
  },
  'gemini-cli': { skipsText: true, resultCap: { characters: 40_000, beyond: 'drops its middle' } },
  opencode: {
    skipsText: true,
    resultCap: { characters: 50_000, beyond: 'cuts it and saves the rest to a file' },
  },
  'copilot-cli': { skipsText: true, ownReader: true, afterProbeExit: 'gives up' },
  vscode: { skipsText: true, ownReader: true },
  zed: { ownReader: true },
  goose: { ownReader: true },
  mcpdeck: { ownReader: true },
};

/** The client that a session is judged for, with all that is known of it. */
export function judgeOf(situation: Situation) {
  const { id, label } = clientOf(situation);
  const entry = CLIENTS.find((client) => client.id === id);
  const limits: Limits = Object.hasOwn(LIMITS, id) ? { ...LIMITS[id] } : {};
  return { id, label, ...limits, launch: entry?.launch, ignoresListChanged: entry?.ignoresListChanged };
}
