import { expect } from 'vitest';
import { CLI, NODE } from './sandbox.js';

export const ECHO = [NODE, CLI, 'echo'];
export const ECHO_TOOLS = ['debug_echo', 'debug_inspect', 'debug_server_info'];

/** `mcpdeck echo --http` on a free port. */
export async function startEcho(box, env) {
  const child = box.spawn([...ECHO, '--http'], { env: { PORT: '0', ...env } });
  await expect.poll(() => child.text('stdout')).toContain('/mcp\n');
  return { child, url: /http:\S+/.exec(child.text('stdout'))[0] };
}

export const reportOf = (result) => JSON.parse(result.content[0].text);
