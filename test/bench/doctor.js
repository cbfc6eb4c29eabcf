import { CLI, fixture, NODE, real, script } from '../support/sandbox.js';
import { interleaved, reportRatio, timed } from './measure.js';

export default async function doctor(box) {
  for (const [what, command, status, limit] of [
    ['server-memory', real('memory'), 0, 2],
    ['server-everything', real('everything'), 0, 2],
    ['server-filesystem 2.3.0', real('filesystem-modern', box.home), 0, 2],
    ['1,000 tools', fixture('tools=991'), 0, 2],
    ['a crash at start', script('require("missing")'), 1],
  ]) {
    const run = (name, expected) => () =>
      timed(async () => {
        const { code, stdout } = await box.spawn([NODE, CLI, name, '--json', '--', ...command]).done;
        if (code !== expected) throw new Error(`${name} on ${what} exited ${code}: ${stdout}`);
      });
    const figures = await interleaved(7, { doctor: run('doctor', status), list: run('list', status * 2) });
    reportRatio(`\`doctor\`: ${what}`, figures, 'ms', ['doctor', 'list'], limit);
  }
}
