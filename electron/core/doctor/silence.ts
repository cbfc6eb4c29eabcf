import { OPENINGS, type Opening } from '../../../shared/doctor/examination-rules';
import { settlesWithin } from '../os/timing';
import type { Run } from '../run/run';
import type { CommandSpec } from '../run/spawn-failure';
import { initialize, trial } from './trial';

/** Copies that start together do not answer together, and the most usual opening that works is the finding. */
const STRAGGLER_MS = 1500;

const OPEN: Record<Opening, (stdin: Run['stdin']) => unknown> = {
  usual: (stdin) => stdin.write(`${initialize(0)}\n`),
  'other id': (stdin) => stdin.write(`${initialize(1)}\n`),
  'length header': (stdin) => stdin.write(`Content-Length: ${initialize(1).length}\r\n\r\n${initialize(1)}`),
  'end of input': (stdin) => stdin.end(`${initialize(1)}\n`),
};

/** The way of asking that a silent server does answer, if there is one before `signal` ends the search. */
export async function findOpening(spec: CommandSpec, signal: AbortSignal): Promise<Opening | undefined> {
  const enough = new AbortController();
  const openings = Object.keys(OPENINGS) as Opening[];
  const trials = openings.map((opening) =>
    trial(spec, AbortSignal.any([signal, enough.signal]), ({ stdin, stdout }, decide) => {
      stdout.on('data', (chunk: Buffer) => chunk.includes('"result"') && decide(true));
      OPEN[opening](stdin);
    }),
  );
  const all = Promise.all(trials);
  const first = await Promise.race(
    trials.map(async (answers, at) => ((await answers) ? at : all.then(() => 0))),
  );
  await settlesWithin(Promise.all(trials.slice(0, first)), STRAGGLER_MS);
  enough.abort();
  return openings[(await all).indexOf(true)];
}
