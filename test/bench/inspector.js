import { once } from 'node:events';
import { createServer } from 'node:net';
import { launchChromium } from '../support/windows.js';

const { BENCH_NODE: node, BENCH_INSPECTOR: inspector } = process.env;
const ADDRESS = /http:\S+TOKEN=\w+\s/;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

/** MCP Inspector's own web UI in Chromium, on its Tools screen. Nothing, if Inspector is not installed. */
export async function openInspector(box, [, ...args]) {
  if (!inspector) return undefined;
  const env = {
    HOST: '127.0.0.1',
    CLIENT_PORT: await freePort(),
    MCP_SANDBOX_PORT: await freePort(),
    MCP_AUTO_OPEN_ENABLED: 'false',
    MCP_INSPECTOR_SECRET_STORE: 'memory',
  };
  const server = box.spawn([node, inspector, '--web', node, ...args], { env });
  const ended = server.done.then(({ stderr }) => `Inspector ended: ${stderr}`);
  while (!ADDRESS.test(server.text('stdout'))) {
    const outcome = await Promise.race([once(server.stdout, 'data'), ended]);
    if (typeof outcome === 'string') throw new Error(outcome);
  }
  const page = await launchChromium(box);
  // Its page asks for web fonts, and a benchmark stays on this machine.
  await page.route(
    ({ hostname }) => hostname !== env.HOST,
    (route) => route.abort(),
  );
  await page.goto(ADDRESS.exec(server.text('stdout'))[0].trim());
  await page.getByRole('switch', { name: /^Connect/ }).click({ force: true });
  await page.getByText('Tools', { exact: true }).first().click();
  return page;
}
