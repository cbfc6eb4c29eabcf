import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fixture, NODE, wire } from '../support/sandbox.js';
import { openElectron } from '../support/windows.js';
import { median, report } from './measure.js';
import { show, shown } from './page.js';
import { pidsOf, usageOf } from './usage.js';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 10);
const [EACH_KIND, BUSY_OF_EACH] = [50, 5];
const EVERY_MS = 20;
const SAMPLE_MS = 5000;

/** Logs without a pause until SIGUSR2, and then says how often it did. */
const CHATTY = `require(${JSON.stringify(fixture()[1])});
let count = 0;
const timer = setInterval(() => {
  const params = { level: 'info', data: 'tick ' + count++ };
  console.log(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params }));
}, ${EVERY_MS}).unref();
process.on('SIGUSR2', () => (clearInterval(timer), console.error('sent', count)));`;

/** Runs in the main process and in the page. */
function watchPauses() {
  let last = performance.now();
  globalThis.longestPause = 0;
  setInterval(() => {
    globalThis.longestPause = Math.max(globalThis.longestPause, performance.now() - last - 10);
    last = performance.now();
  }, 10);
}

const occurrences = (text, part) => text.split(part).length - 1;

/** 100 instances, launched and attached, with 10 of them busy. The window shows the overview and the merged traffic in turn. */
export default async function soak(box) {
  const chatty = [NODE, box.write('chatty.cjs', CHATTY)];
  const servers = Array.from({ length: EACH_KIND }, (_, at) => {
    const [command, ...args] = at < BUSY_OF_EACH ? chatty : fixture();
    return [`launched-${at}`, { command, args, autostart: true }];
  });
  box.write('.mcpdeck/settings.json', JSON.stringify({ servers: Object.fromEntries(servers) }));
  const { app, page } = await openElectron(box);
  const clients = [];
  for (let at = 0; at < EACH_KIND; at++) {
    const tap = box.tap(fixture(), { flags: ['--name', `attached-${at}`], collect: [] });
    clients.push({ ...wire(tap), pid: tap.pid, name: `attached-${at}`, sent: 0, answered: 0 });
    await clients[at].initialize();
  }
  await shown(page, `${2 * EACH_KIND} running`);

  const busy = clients.slice(0, BUSY_OF_EACH);
  const calling = setInterval(() => {
    for (const client of busy) {
      client.received.length = 0;
      void client.call('echo', { count: client.sent++ }).then(() => client.answered++);
    }
  }, EVERY_MS);
  await Promise.all([app.evaluate(watchPauses), page.evaluate(watchPauses)]);
  const pids = await pidsOf(app);
  const samples = [];
  for (let at = 0; at < (MINUTES * 60_000) / SAMPLE_MS; at++) {
    if (at % 6 === 0) await show(page, at % 12 === 0 ? 'overview' : 'traffic');
    await sleep(SAMPLE_MS);
    samples.push({ app: usageOf(pids), taps: usageOf(busy.map(({ pid }) => pid)) });
  }
  clearInterval(calling);
  const [main, window] = await Promise.all(
    [app, page].map((side) => side.evaluate(() => globalThis.longestPause)),
  );

  const launched = (await box.json(['ps'])).filter(({ name }) =>
    servers.slice(0, BUSY_OF_EACH).some(([own]) => own === name),
  );
  for (const { pid } of launched) process.kill(pid, 'SIGUSR2');
  await sleep(2000);
  const sessions = await box.json(['sessions']);
  const journalOf = (wanted) => readFileSync(sessions.find(({ name }) => name === wanted).file, 'utf8');
  const tallies = [
    ...busy.map(({ name, sent, answered }) => [
      sent,
      Math.min(answered, occurrences(journalOf(name), '"content"')),
    ]),
    ...launched
      .map(({ name }) => journalOf(name))
      .map((text) => [
        Number(/"sent (\d+)"/.exec(text.replace(/\\u001b\[\d+m/g, ''))[1]),
        occurrences(text, '"tick '),
      ]),
  ];
  const [sent, kept] = [0, 1].map((column) => tallies.reduce((total, tally) => total + tally[column], 0));
  report(`Calls and notifications in ${MINUTES} minutes`, { sent, lost: sent - kept }, '', '', [
    '0 lost',
    sent === kept,
  ]);
  report('Longest pause', { main, window }, 'ms', '', ['≤ 100 ms', Math.max(main, window) <= 100]);

  // The first fifth is the warm-up.
  const fifth = (at) => samples.slice((at * samples.length) / 5, ((at + 1) * samples.length) / 5);
  for (const [who, what, unit] of [
    ['app', 'ownMegabytes', 'MB'],
    ['app', 'descriptors', 'descriptors'],
    ['taps', 'ownMegabytes', 'MB'],
    ['taps', 'descriptors', 'descriptors'],
  ]) {
    const figures = [1, 2, 3, 4].map((at) => [
      `fifth ${at + 1}:`,
      median(fifth(at).map((sample) => sample[who][what])),
    ]);
    report(who === 'app' ? 'The app' : 'The five busy taps', Object.fromEntries(figures), unit);
  }
}
