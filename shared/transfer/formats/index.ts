import type { ImportFormat } from '../format';
import { CLAUDE_DESKTOP } from './claude-desktop';
import { IN_OUT } from './in-out';
import { JSON_RPC, JSON_RPC_ARRAY } from './json-rpc';
import { MCP_BASH } from './mcp-bash';
import { JSON_ARRAY, SESSION } from './own';

export const IMPORT_FORMATS: ImportFormat[] = [
  SESSION,
  JSON_ARRAY,
  JSON_RPC,
  JSON_RPC_ARRAY,
  IN_OUT,
  MCP_BASH,
  CLAUDE_DESKTOP,
];

export function formatOf(sample: string[]): ImportFormat | undefined {
  const scores = IMPORT_FORMATS.map((format) => format.score(sample));
  const best = Math.max(...scores);
  return best > 0 ? IMPORT_FORMATS[scores.indexOf(best)] : undefined;
}
