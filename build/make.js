import { runForge } from './package.js';
import { ensureBuilt } from './project.js';

await ensureBuilt();
await runForge(['make', ...process.argv.slice(2)]);
