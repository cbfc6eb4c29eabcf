import { make } from './package.js';
import { ensureBuilt } from './project.js';

await ensureBuilt();
await make(process.argv.slice(2));
