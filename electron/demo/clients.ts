import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { builtFile } from '../core/os/paths';
import { SCENARIOS } from './scenarios';

/** Played under the names that Cursor and Claude Code give, so that what is known of those clients applies. */
const EDITOR = { name: 'cursor-vscode', version: '1.0.0' };
const AGENT = { name: 'claude-code', version: '2.1.0' };
const MAX_PAUSE_MS = 5000;

/** Plays another client: starts a server through the tap and calls each of its tools, `rounds` times. */
async function use(key: string, info: typeof EDITOR, rounds = Infinity): Promise<void> {
  const { name = key, tools = [] } = SCENARIOS[key] ?? {};
  const server = [process.execPath, builtFile('demo-server.cjs'), key];
  const client = new Client(info);
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [builtFile('cli.cjs'), 'tap', '--name', name, '--env', 'ELECTRON_RUN_AS_NODE=1', '--', ...server],
      env: { ELECTRON_RUN_AS_NODE: '1', MCPDECK_HOME: process.env.MCPDECK_HOME ?? '' },
      stderr: 'ignore',
    }),
  );
  await client.listTools();
  for (let round = 0; round < rounds; round++) {
    for (const tool of tools) await client.callTool({ name: tool.name, arguments: tool.example.arguments });
    if (round > 3) await sleep(Math.random() ** 2 * MAX_PAUSE_MS);
  }
  await client.close();
}

// Started twice, and without the tap, so that the deck can only observe them.
for (let copy = 0; copy < 2; copy++)
  spawn(process.execPath, [builtFile('demo-server.cjs'), 'mail'], { stdio: ['pipe', 'pipe', 'ignore'] });

// One of them is meant to fail, and the user may stop any other.
void Promise.allSettled([
  use('orders-1.3', AGENT, 1).then(() => use('orders-1.4', AGENT)),
  use('billing', EDITOR),
  use('notes', EDITOR),
  use('weather', AGENT),
]);
process.stdin.resume().on('end', () => process.exit());
