import { join } from 'node:path';
import { fixture, NODE, ROOT, wire } from './sandbox.js';

const P = 'io.modelcontextprotocol/';
const MODERN_META = {
  [`${P}protocolVersion`]: '2026-07-28',
  [`${P}clientCapabilities`]: {},
  [`${P}clientInfo`]: { name: 'by-hand', version: '1' },
};
const STORE = join(ROOT, 'test/fixtures/store.cjs');
export const BROKEN = '\nconst = ;';

/**
 * A server under development: `dist/index.cjs` is the fixture, with whatever quirks it was last built with.
 * A `saves` quirk makes it the fixture that keeps data.
 */
export function devProject(box, ...always) {
  const server = always.some((quirk) => quirk.startsWith('saves=')) ? STORE : fixture()[1];
  const source = (...quirks) =>
    `process.argv.push(...${JSON.stringify([...always, ...quirks])});\nrequire(${JSON.stringify(server)});\n`;
  const save = (text) => box.write('dist/index.cjs', text);
  const build = (...quirks) => save(source(...quirks));
  build('version=0');
  const command = [NODE, join(box.home, 'dist/index.cjs')];

  /** A client, connected through the tap in the era that the server speaks. */
  async function connect(flags = [], { wrapper = [], ...options } = {}) {
    const isModern = always.includes('modern');
    const tap = box.tap([...wrapper, ...command], { flags: ['--name', 'dev', ...flags], ...options });
    const client = wire(tap, isModern ? MODERN_META : undefined);
    const { result } = await (isModern ? client.request('server/discover') : client.initialize());
    const notifications = { toolsListChanged: true, promptsListChanged: true };
    if (isModern)
      client.send({
        id: 'listen:0',
        method: 'subscriptions/listen',
        params: { notifications, _meta: MODERN_META },
      });
    const version = async () => (await client.call('state')).version;
    const notified = () =>
      client.received.flatMap(({ method }) => /^notifications\/(\w+)\/list_changed$/.exec(method)?.[1] ?? []);
    return { ...client, tap, handshake: result, version, notified };
  }
  return { source, save, build, command, connect };
}

/** Adds 0, 1, 2 and so on to the fixture that keeps data, at a steady rate until stopped, then gives what went wrong. */
export function steadyCalls(client, perSecond) {
  const [calls, startedAt] = [[], Date.now()];
  const send = (id) =>
    client
      .request('tools/call', { name: 'add', arguments: { id, ms: id % 15 }, _meta: { progressToken: id } })
      .then(({ result }) => {
        if (!result) return 'failed';
        return JSON.parse(result.content[0].text).id === id ? 'answered' : 'misrouted';
      });
  const timer = setInterval(() => {
    while (calls.length < ((Date.now() - startedAt) * perSecond) / 1000) calls.push(send(calls.length));
  }, 5);
  return async () => {
    clearInterval(timer);
    const late = new Promise((resolve) => setTimeout(resolve, 20_000, 'lost').unref());
    const outcomes = await Promise.all(calls.map((call) => Promise.race([call, late])));
    const count = (outcome) => outcomes.filter((other) => other === outcome).length;
    return {
      sent: calls.length,
      lost: count('lost'),
      failed: count('failed'),
      misrouted: count('misrouted'),
    };
  };
}
