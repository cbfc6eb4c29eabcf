import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, NODE, ROOT } from './sandbox.js';

/** A home folder as the build of bf5f432 left it, without its caches. Each file follows a line `-- PATH MODE --`. */
const ARCHIVE = join(ROOT, 'test/fixtures/home-bf5f432.txt');

/** As that release made them. Today's function is not used, since a change to it must fail the test. */
function hashOf(...parts) {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(JSON.stringify([part]));
  return hash.digest('hex').slice(0, 32);
}

/** What each `{{NAME}}` in the archive stands for. */
function placeholders(home) {
  const configOf = (folder) => join(home, folder, '.cursor/mcp.json');
  const ofConfig = (name, folder, server) => {
    const project = folder ? join(home, folder) : undefined;
    return {
      [`${name}_ENTRY`]: hashOf(configOf(folder), project, server),
      [`${name}_FILE`]: hashOf(configOf(folder)).slice(0, 8),
    };
  };
  const fingerprint = hashOf(NODE, ['server.cjs'], [], undefined, undefined, undefined);
  return {
    HOME: home,
    CLI,
    NODE,
    ...ofConfig('USER', '', 'notes'),
    ...ofConfig('SHOP', 'shop', 'db'),
    ...ofConfig('BLOG', 'blog', 'db'),
    SHOP_TRUST: hashOf(configOf('shop'), fingerprint),
  };
}

/** Changes the text of each file. The history's stamps hold places in the journals, so those move with it. */
function rewritten(files, change) {
  const moved = (_, session, offsets) => {
    const journal = files.find(({ path }) => path.endsWith(`sessions/${session}.ndjson`));
    const move = (offset) => Buffer.byteLength(change(String(Buffer.from(journal.text).subarray(0, offset))));
    return `"stamp":"${session} ${journal ? offsets.split(',').map(Number).map(move) : offsets}"`;
  };
  return files.map(({ path, mode, text }) => ({
    path: change(path),
    mode,
    text: change(text).replace(/"stamp":"(\S+) ([\d,]+)"/g, moved),
  }));
}

export function unpackReleasedHome(box) {
  const [, ...parts] = readFileSync(ARCHIVE, 'utf8').split(/\n-- (\S+) (\d+) --\n/);
  const files = Array.from({ length: parts.length / 3 }, (_, index) => {
    const [path, mode, text] = parts.slice(index * 3);
    return { path, mode, text };
  });
  const values = placeholders(box.home);
  for (const { path, mode, text } of rewritten(files, (text) =>
    text.replace(/\{\{(\w+)\}\}/g, (_, name) => values[name]),
  ))
    box.write(path, text, mode);
}
