import { ensureBundled } from './project.js';

// npm runs this after installing a checkout's dependencies, before packing, and for an install from a git URL.
await ensureBundled();
