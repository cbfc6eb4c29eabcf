import { fixture, wire } from './sandbox.js';

/** Leaves a finished session of `dev` that nobody has read, so its inventory is not in the history yet. */
export async function recordInventory(box) {
  const tap = box.tap(fixture(), { flags: ['--name', 'dev'] });
  const server = wire(tap);
  await server.initialize();
  await server.request('tools/list');
  tap.stdin.end();
  await tap.done;
}
