import { defineConfig } from 'vitest/config';
import { ROOT } from './project.js';

export default defineConfig({
  root: ROOT,
  cacheDir: '.cache/vitest',
  test: {
    include: ['test/{unit,integration,clients,inspector,install,packaged,python}/**/*.test.{js,ts}'],
    setupFiles: ['test/support/setup.js'],
    // Generous, because tests start real processes. How fast things are is the benchmark's business.
    testTimeout: 90_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 3,
  },
});
