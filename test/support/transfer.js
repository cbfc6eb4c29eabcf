import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './sandbox.js';

export const logFile = (name) => join(ROOT, 'test/fixtures/logs', name);
export const logText = (name) => readFileSync(logFile(name), 'utf8');
export const linesOf = (text) => text.split('\n').filter(Boolean);

/** Logs of one and the same conversation, with their formats. */
export const SAME_CONVERSATION = {
  'both.jsonl': 'jsonrpc',
  'in-out.log': 'in-out',
  'payload.debug.log': 'mcp-bash',
  'mcp-server-whole.log': 'claude-desktop',
};
