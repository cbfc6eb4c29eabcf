import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { ESCAPE_MARK, RUNTIME_FLAGS } from '../../electron/core/os/launcher-escapes';
import { exactShebang, posixLauncher } from '../../electron/core/discovery/edits/launcher-scripts';
import { expectExactEnvironment } from '../support/launcher.js';
import { CLI, fixture, NODE, ROOT, wire } from '../support/sandbox.js';
import { expectClientDescriptors } from '../support/tap-starts.js';
import { test } from '../support/test.js';

/** Node under a path that `env` would take for a variable. */
function linkToNode(box, name) {
  symlinkSync(NODE, join(box.home, name));
  return join(box.home, name);
}

function launcher(box, shebang, runtime = NODE) {
  mkdirSync(box.data);
  const file = box.write(
    'launcher',
    posixLauncher(shebang, { runtime, cli: CLI, app: CLI, data: box.data }),
    0o700,
  );
  return (command) => [file, '--name=a', '--', ...command];
}

describe.for([
  ['bash', exactShebang('/bin/bash')],
  ['sh', '#!/bin/sh'],
])('the launcher for %s', ([, shebang]) => {
  test('runs a command and a runtime with = in their paths, and the command alone', async ({ box }) => {
    const runtime = linkToNode(box, 'a=runtime');
    const command = launcher(box, shebang, runtime)([linkToNode(box, 'a=node'), '-p', '"served"']);
    expect(await box.spawn(command).done).toMatchObject({ code: 0, stdout: 'served\n' });
    rmSync(runtime);
    expect(await box.spawn(command).done).toMatchObject({ code: 0, stdout: 'served\n' });
    expect(await box.json(['sessions'])).toHaveLength(1);
  });

  test("passes on the client's descriptors", ({ box }) =>
    expectClientDescriptors(box, launcher(box, shebang)));

  test('passes on a pipe with both its ends, such as the runtime also has', async ({ box }) => {
    const command = launcher(box, shebang)(['sh', '-c', 'echo looped >&9; head -n 1 <&8']);
    const withPipe = ['sh', '-c', 'true | { exec "$@" 8<&0 9>/dev/stdin </dev/null; }', 'sh'];
    expect((await box.spawn([...withPipe, ...command]).done).stdout).toBe('looped\n');
  });

  test("passes on any words, those like the runtime's flags too", async ({ box }) => {
    const words = ['', '*', 'a b', '--', ...RUNTIME_FLAGS.flatMap((flag) => [`--${flag}`, `--${flag}=x y`])];
    const child = box.spawn(launcher(box, shebang)(fixture('--', ...words)));
    expect((await wire(child).call('about')).argv).toEqual(['--', ...words]);
  });
});

test('a command with = in its path gets the exact environment once the runtime is gone', async ({ box }) => {
  const through = launcher(box, exactShebang('/bin/bash'), join(box.home, 'gone'));
  await expectExactEnvironment(box, through(fixture().with(0, linkToNode(box, 'a=node'))));
});

test.for(['mcpdeck', 'mcpdeck.cmd'])(
  "the packaged app's %s hides every flag that the launcher does",
  (name) => {
    const text = readFileSync(join(ROOT, 'build/bin', name), 'utf8');
    expect(
      [ESCAPE_MARK, ...RUNTIME_FLAGS.map((flag) => `--${flag}`)].filter((part) => !text.includes(part)),
    ).toEqual([]);
  },
);

test('the first line fits in what Linux before 5.1 reads of it', () => {
  expect(exactShebang('/bin/bash').length).toBeLessThanOrEqual(127);
});
