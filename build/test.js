import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBuilt, ROOT, run } from './project.js';
import { ensureSystemPackages } from './system-packages.js';
import { prepareWindows } from './test-environment.js';

/** @param {string[]} args */
const vitest = (args) =>
  run(process.execPath, [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--config',
    'build/vitest.config.js',
    ...args,
  ]);

/** @type {Record<string, (args: string[]) => unknown>} */
const SUITES = {
  core: (args) => vitest(['--exclude', 'test/{clients,inspector,packaged,python}/**', ...args]),
  clients: (args) => vitest(['test/clients', ...args]),
  e2e: async (args) =>
    (await prepareWindows())([
      'node_modules/@playwright/test/cli.js',
      'test',
      '--config',
      'build/playwright.config.js',
      ...args,
    ]),
  inspector: (args) => vitest(['test/inspector', ...args]),
  conformance: async (args) => (await import('../test/conformance/run.js')).runConformance(args),
  python(args) {
    const prefix = join(ROOT, '.cache/python');
    if (!existsSync(prefix))
      run('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', 'mcp']);
    vitest(['test/python', ...args]);
  },
  async packaged(args) {
    process.env.MCPDECK_PACKAGED = await (await import('./package.js')).packageApp();
    vitest(['test/packaged', ...args]);
  },
};

// `npm test -- SUITE ARGS…` runs one suite, and passes ARGS to its runner.
const [only, ...args] = process.argv.slice(2);
if (only !== undefined && !SUITES[only]) throw new Error(`The suites are ${Object.keys(SUITES).join(', ')}`);

await ensureBuilt();
ensureSystemPackages(['namespaces']);
if (only) {
  await SUITES[only]?.(args);
} else {
  await SUITES.core?.([]);
  await SUITES.clients?.(['-t', 'gemini-cli']);
  await SUITES.e2e?.([]);
}
