import { readdirSync, readFileSync } from 'node:fs';

const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');

/** Of some processes together, on Linux. Shared memory counts once. */
export function usageOf(pids) {
  const sum = (of) => pids.reduce((total, pid) => total + of(pid), 0);
  return {
    cpuMs: sum((pid) => {
      const [user, system] = read(pid, 'stat').split(') ')[1].split(' ').slice(11, 13);
      return 10 * (Number(user) + Number(system));
    }),
    megabytes: sum((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(pid, 'smaps_rollup'))[1]) * 0.001024),
    // Unlike that, this does not move with what other programs share.
    ownMegabytes: sum((pid) => Number(/^RssAnon:\s+(\d+)/m.exec(read(pid, 'status'))[1]) * 0.001024),
    descriptors: sum((pid) => readdirSync(`/proc/${pid}/fd`).length),
  };
}

export const pidsOf = (app) => app.evaluate(({ app }) => app.getAppMetrics().map(({ pid }) => pid));
