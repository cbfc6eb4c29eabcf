import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, fixture, NODE, Sandbox, wire } from '../support/sandbox.js';
import { interleaved, report, reportRatio, timed } from './measure.js';

const SERVERS = 20;
const PEAK_MEMORY = `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`;

async function tapOneCall(box, name, command = fixture()) {
  const tap = box.tap(command, { flags: ['--name', name] });
  const server = wire(tap);
  await server.initialize();
  await server.request('tools/list');
  await server.call('echo', { message: 'hello' });
  tap.stdin.end();
  await tap.done;
}

/** A data folder with two versions of `orders`, and copies of one real, small session of other servers, one a minute. */
async function folderWith(outer, count) {
  const box = new Sandbox();
  outer.defer(() => box.dispose());
  await tapOneCall(box, 'other');
  const [{ id, file }] = await box.json(['sessions']);
  const template = readFileSync(file, 'utf8');
  mkdirSync(join(box.data, 'sessions'), { recursive: true });
  for (let at = 0; at < count; at++) {
    const time = Date.now() - (at + 1) * 60_000;
    const stamp = new Date(time).toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
    const text = template
      .replace(id, `${stamp}-copied`)
      .replaceAll('"other', `"other${at % SERVERS}`)
      .replace(/"(time|startedAt)":\d+/g, `"$1":${time}`);
    writeFileSync(join(box.data, 'sessions', `${stamp}-copied.ndjson`), text);
  }
  await tapOneCall(box, 'orders', fixture('version=1'));
  await box.cli(['add', 'orders', '--', ...fixture('version=2')]);
  return box;
}

export default async function sessions(outer) {
  const [none, some, many] = [
    await folderWith(outer, 0),
    await folderWith(outer, 10_000),
    await folderWith(outer, 50_000),
  ];
  const run = (box, args) => () =>
    timed(async () => {
      const { code, stderr } = await box.cli(args, { collect: ['stdout', 'stderr'] });
      if (code !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
    });
  const diff = ['diff', 'orders@prev', 'orders'];
  const preload = outer.write('peak-memory.cjs', PEAK_MEMORY);
  const peakMegabytes = async () => {
    const { stderr } = await many.spawn([NODE, '-r', preload, CLI, 'sessions']).done;
    return Number(/peak (\d+)/.exec(stderr)[1]) * 0.001024;
  };

  report('Sessions: the first diff NAME@prev beside 10,000 others', { first: await run(some, diff)() }, 'ms');
  let firstPeak;
  const first = await timed(async () => (firstPeak = await peakMegabytes()));
  report(
    'Sessions: the first listing of 50,000, which reads each once',
    { first },
    'ms',
    `${Math.round(firstPeak)} MB`,
  );

  const times = await interleaved(9, {
    'diff with none': run(none, diff),
    'diff with 10,000': run(some, diff),
    '10,000': run(some, ['sessions']),
    '50,000': run(many, ['sessions']),
    'tap with none': () => timed(() => tapOneCall(none, 'other')),
    'tap with 50,000': () => timed(() => tapOneCall(many, 'other')),
  });
  const compare = (what, names, limit) =>
    reportRatio(
      `Sessions: ${what}`,
      Object.fromEntries(names.map((name) => [name, times[name]])),
      'ms',
      names,
      limit,
    );
  compare('diff NAME@prev', ['diff with 10,000', 'diff with none'], 1.5);
  compare('listing', ['10,000', 'diff with none'], 2);
  compare('listing', ['50,000', '10,000'], 6);
  compare('a tap that relays one call', ['tap with 50,000', 'tap with none']);
  const peak = await peakMegabytes();
  report('Sessions: peak memory to list 50,000', { peak }, 'MB', '', ['≤ 400 MB', peak <= 400]);
}
