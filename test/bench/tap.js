import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, fixture, NODE, real, ROOT, wire } from '../support/sandbox.js';
import { launcherPrefix } from '../support/tap-starts.js';
import { interleaved, report, reportRatio, timed } from './measure.js';

const PIPE = join(ROOT, 'test/bench/pipe.cjs');
const RELAYS = { direct: [], pipe: [NODE, PIPE], tap: [NODE, CLI, 'tap', '--'] };
const START_ROUNDS = 60;
const IN_FLIGHT = 64;

/** Of a relay and of any watchdog, which names the relay on its command line. */
function privateMegabytes(pid) {
  const { stdout } = spawnSync('pgrep', ['-f', `mcpdeck-watchdog ${pid}$`], { encoding: 'utf8' });
  const kilobytes = (id) =>
    Number(/^Private_Dirty:\s+(\d+)/m.exec(readFileSync(`/proc/${id}/smaps_rollup`, 'utf8'))[1]);
  return [pid, ...stdout.split('\n').filter(Boolean)].reduce((sum, id) => sum + kilobytes(id), 0) * 0.001024;
}

/** What each way of starting the tap adds to a direct start, against what a bare pipe on the same runtime adds. */
async function reportStartUp(box, timesToHandshake) {
  // There is one launcher for a data folder, so each is copied before the next replaces it.
  const launcherOf = async (runtime) => {
    const [file, ...words] = await launcherPrefix(box, runtime);
    return [box.write(`launcher-${basename(runtime)}`, readFileSync(file), 0o700), ...words];
  };
  const electron = process.env.MCPDECK_ELECTRON;
  const times = await timesToHandshake({
    ...RELAYS,
    launcher: await launcherOf(NODE),
    packaged: await launcherOf(electron),
    'pipe on Electron': ['env', 'ELECTRON_RUN_AS_NODE=1', electron, PIPE],
  });
  const added = (what, names, limit) =>
    reportRatio(
      `Tap: start-up added to direct${what}`,
      Object.fromEntries(names.map((name) => [name, times[name] - times.direct])),
      'ms',
      names,
      limit,
    );
  reportRatio(
    'Tap: start to handshake',
    { direct: times.direct, pipe: times.pipe, tap: times.tap },
    'ms',
    ['tap', 'pipe'],
    1.4,
  );
  added('', ['tap', 'pipe'], 1.3);
  added(', through the launcher', ['launcher', 'pipe']);
  added(', through the launcher on Electron', ['packaged', 'pipe on Electron']);
}

export default async function tap(box) {
  /** `measure` gets a server that has answered its handshake, and how long that took. */
  const through = (rounds, command, measure, relays = RELAYS) =>
    interleaved(
      rounds,
      Object.fromEntries(
        Object.entries(relays).map(([name, relay]) => [
          name,
          async () => {
            let child, server;
            const startMs = await timed(() =>
              (server = wire(
                (child = box.spawn([...relay, ...command], { collect: ['stderr'] })),
              )).initialize(),
            );
            const figure = await measure(server, startMs, child);
            child.stdin.end();
            await child.done;
            return figure;
          },
        ]),
      ),
    );

  await reportStartUp(box, (relays) => through(START_ROUNDS, fixture(), (_, startMs) => startMs, relays));

  const callsPerSecond = (count) => async (server) => {
    let sent = 0;
    const caller = async () => {
      while (sent < count)
        await server.request('tools/call', {
          name: 'echo',
          arguments: { message: `call number ${sent}` },
          _meta: { progressToken: sent++ },
        });
    };
    return (count / (await timed(() => Promise.all(Array.from({ length: IN_FLIGHT }, caller))))) * 1000;
  };
  reportRatio(
    'Tap: pipelined calls, server-everything',
    await through(7, real('everything'), callsPerSecond(10_000)),
    'calls/s',
    ['tap', 'pipe'],
    -0.8,
  );
  reportRatio(
    'Tap: pipelined calls, minimal server',
    await through(7, fixture(), callsPerSecond(50_000)),
    'calls/s',
    ['tap', 'pipe'],
    -0.8,
  );

  // Source code, which is full of quotes, escapes and words such as "token" that masking must look at.
  const source = readFileSync(join(ROOT, 'node_modules/typescript/lib/typescript.js'), 'utf8');
  const path = box.write('large.txt', source.repeat(2).slice(0, 1e7));
  const largeResults = (count) => async (server) => {
    const call = () => server.request('tools/call', { name: 'read_file', arguments: { path } });
    return (
      (await timed(async () => {
        for (let done = 0; done < count; done++) await call();
      })) / count
    );
  };
  const files = real('filesystem-2025', box.home);
  reportRatio(
    'Tap: one 10 MB result',
    await through(9, files, largeResults(1)),
    'ms',
    ['tap', 'direct'],
    1.5,
  );
  reportRatio(
    'Tap: 10 MB results back to back',
    await through(5, files, largeResults(5)),
    'ms each',
    ['tap', 'direct'],
    1.5,
  );

  if (process.platform !== 'linux') return;
  const { pipe, tap } = await through(3, fixture(), async (_server, _startMs, child) => {
    await sleep(1000);
    return privateMegabytes(child.pid);
  });
  report(
    'Tap: idle private memory, with watchdog',
    { pipe, tap },
    'MB',
    `pipe + ${(tap - pipe).toFixed(1)} MB`,
    ['≤ pipe + 5 MB', tap - pipe <= 5],
  );
}
