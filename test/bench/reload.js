import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { BROKEN, devProject, steadyCalls } from '../support/project.js';
import { real, wire } from '../support/sandbox.js';
import { interleaved, report, timed } from './measure.js';

const CALL_IN_FLIGHT_MS = 100;
/** Long enough for the old run to have gone, and for the watcher not to take two saves for a compiler's burst. */
const PAUSE_MS = 700;

async function underLoad(box, era) {
  const project = devProject(box, era, 'strict', 'saves=call');
  const client = await project.connect(['--reload']);
  const stop = steadyCalls(client, 200);
  for (let version = 1; version <= 100; version++) {
    if (version % 10 === 5) await sleep(200, project.save(BROKEN));
    project.build(`version=${version}`);
    while ((await client.version()) !== String(version)) await sleep(10);
  }
  const { sent, lost, failed, misrouted } = await stop();
  client.tap.stdin.end();
  await client.tap.done;
  report(`Reload: 100 times under 200 calls/s, ${era}`, { sent, lost, failed, misrouted }, 'calls', '', [
    '0',
    lost + failed + misrouted === 0,
  ]);
}

/**
 * `sourceOf(round)` is the server's entry file, whose tool list differs from one round to the next.
 * `write.call` may write, is sent just before a save, and takes `write.ms`.
 */
async function saveToNewTools(box, what, sourceOf, write) {
  const project = devProject(box);
  let round = 0;
  project.save(sourceOf(round));
  const client = await project.connect(['--reload']);
  let tools = JSON.stringify((await client.request('tools/list')).result);
  const reload = async () => {
    const [before, heard] = [tools, client.notified().length];
    return timed(async () => {
      project.save(sourceOf(++round));
      while (client.notified().length === heard) await sleep(1);
      tools = JSON.stringify((await client.request('tools/list')).result);
      if (tools === before) throw new Error('The tools did not change');
    });
  };
  const figures = await interleaved(15, {
    async 'own start'() {
      await sleep(PAUSE_MS);
      const child = box.spawn(project.command);
      const server = wire(child);
      const ms = await timed(() => server.initialize().then(() => server.request('tools/list')));
      child.kill();
      await child.done;
      return ms;
    },
    'after reads': () => sleep(PAUSE_MS).then(reload),
    async 'after a write'() {
      await sleep(PAUSE_MS);
      const inFlight = client.request('tools/call', write.call);
      return reload().finally(() => inFlight);
    },
  });
  client.tap.stdin.end();
  await client.tap.done;

  const start = figures['own start'];
  const row = (name, allowed, text, limit) => {
    const beyond = figures[name] - allowed;
    report(
      `Reload: save to new tools ${name}, ${what}`,
      { 'own start': start, reload: figures[name] },
      'ms',
      `${text} + ${beyond.toFixed(0)} ms`,
      [`≤ ${text} + ${limit} ms`, beyond <= limit],
    );
  };
  row('after reads', start, 'own start', 100);
  row('after a write', write.ms + 2 * start, `${write.ms} ms in flight + 2 starts`, 150);
}

async function callWithNoSave(box) {
  const project = devProject(box);
  const clients = {
    'plain tap': await project.connect(),
    'reload mode': await project.connect(['--reload']),
  };
  const call = (client) => () => timed(() => client.call('echo', { text: 'Hello' }));
  const figures = await interleaved(
    3000,
    Object.fromEntries(Object.entries(clients).map(([name, client]) => [name, call(client)])),
  );
  for (const { tap } of Object.values(clients)) tap.stdin.end();
  await Promise.all(Object.values(clients).map(({ tap }) => tap.done));
  const added = figures['reload mode'] - figures['plain tap'];
  const micros = Object.fromEntries(Object.entries(figures).map(([name, ms]) => [name, ms * 1000]));
  report('Reload: a call with no save pending', micros, 'µs', `plain tap + ${added.toFixed(2)} ms`, [
    '≤ plain tap + 1 ms',
    added <= 1,
  ]);
}

export default async function reload(box) {
  for (const era of ['legacy', 'modern']) await underLoad(box, era);
  await callWithNoSave(box);
  const { source } = devProject(box);
  const slow = { call: { name: 'work', arguments: { ms: CALL_IN_FLIGHT_MS } }, ms: CALL_IN_FLIGHT_MS };
  await saveToNewTools(box, 'minimal server', (round) => source(`tools=${round}`), slow);
  await saveToNewTools(box, '1,000 tools', (round) => source(`tools=${991 + round}`), slow);
  const reference = (name) =>
    `process.argv.push(${JSON.stringify(box.home)}); import(${JSON.stringify(pathToFileURL(real(name)[1]))})`;
  // A tool that neither has: it counts as a write, and leaves their data alone.
  const unknown = { call: { name: 'unknown', arguments: {} }, ms: 0 };
  await saveToNewTools(
    box,
    'SDK servers',
    (round) => reference(round % 2 ? 'memory' : 'filesystem'),
    unknown,
  );
}
