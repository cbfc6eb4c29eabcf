import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODE, wire } from './sandbox.js';

/** Offers the tools that the file beside it names. Each answers with the server's folder and its DATABASE_URL. */
const SERVER = `const tools = require('./tools.json').map((name) => ({
  name, description: 'Does ' + name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true },
}));
const text = JSON.stringify({ folder: require('node:path').basename(__dirname), database: process.env.DATABASE_URL });
const results = {
  initialize: { protocolVersion: '2025-11-25', capabilities: { tools: { listChanged: true } }, serverInfo: { name: 'db', version: '1' } },
  'tools/list': { tools },
  'tools/call': { content: [{ type: 'text', text }] },
  ping: {},
};
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
`;

/** A project with a server in it. `offer` replaces its tools. */
export function project(box, name, tools) {
  const offer = (names) => box.write(`${name}/tools.json`, JSON.stringify(names));
  offer(tools);
  box.write(`${name}/package.json`, '{}');
  const file = box.write(`${name}/server.cjs`, SERVER);
  const folder = join(box.home, name);
  return { folder, file, offer, command: [NODE, file], idAs: (server) => `${server} <${folder}>` };
}

/** Starts a command as a client does, lists its tools and calls the first. It gives that tool's answer. */
export async function chat(box, command, { client = 'cursor-vscode', cwd = box.home, during } = {}) {
  const child = box.spawn(command, { cwd });
  const server = wire(child);
  await server.initialize(client);
  const { tools } = (await server.request('tools/list')).result;
  const answer = await server.call(tools[0].name);
  await during?.();
  child.stdin.end();
  await child.done;
  return answer;
}

export const textOf = (...path) => readFileSync(join(...path), 'utf8');

/** The names of the tools that `mcpdeck diff` finds removed and added, as `-name` and `+name`. */
export async function toolChanges(box, args, options) {
  const { changes, error } = await box.json(['diff', ...args], options);
  if (error) return error;
  return changes
    .filter(({ kind }) => kind === 'tool')
    .flatMap(({ name, change, from }) =>
      change === 'renamed' ? [`-${from}`, `+${name}`] : `${change === 'added' ? '+' : '-'}${name}`,
    )
    .sort();
}
