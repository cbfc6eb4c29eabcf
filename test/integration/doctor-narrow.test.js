import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { spawn } from 'node:child_process';
import { expect, vi } from 'vitest';
import { narrow } from '../../electron/core/doctor/narrow';
import { loginEnvironment } from '../../electron/core/os/environment';
import { NODE } from '../support/sandbox.js';
import { test } from '../support/test.js';

/** These servers echo a line once they have what they need. Anything else on stdout is a failure. */
async function trial({ command, args, env, cwd }) {
  const child = spawn(command, args, { env, cwd, stdio: ['pipe', 'pipe', 'ignore'], detached: true });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stdin.on('error', () => {}).end('ping\n');
  await once(child, 'close').catch(() => {});
  return output === 'ping\n';
}

function pair(box, command, args, { env = {}, cwd = box.home, clientEnv = {} } = {}) {
  const bare = { HOME: box.home, SHELL: '/bin/bash', PATH: '/usr/bin:/bin' };
  return {
    works: { command, args, cwd, env: { ...bare, ...env } },
    fails: { command, args, cwd: '/', env: { ...bare, ...clientEnv } },
    client: 'claude-desktop',
    stderr: [],
    trial,
  };
}

const EDITS = {
  'set-command': (spec, { command }) => ({ ...spec, command }),
  'prefix-command': (spec, { words: [command, ...rest] }) => ({
    ...spec,
    command,
    args: [...rest, spec.command, ...spec.args],
  }),
  'set-argument': (spec, { index, value }) => ({ ...spec, args: spec.args.with(index, value) }),
  'insert-argument': (spec, { index, value }) => ({ ...spec, args: spec.args.toSpliced(index, 0, value) }),
  'set-cwd': (spec, { cwd }) => ({ ...spec, cwd }),
  'set-variable': (spec, { name, value }) => ({ ...spec, env: { ...spec.env, [name]: value } }),
  'copy-variable': (spec, { name }, works) => ({ ...spec, env: { ...spec.env, [name]: works.env[name] } }),
};

/** The one finding, with the labels of its remedies, each of which is shown to work. */
async function narrowed(narrowing) {
  const { findings, launches } = await narrow(narrowing);
  expect(findings).toHaveLength(1);
  for (const { label, steps } of findings[0].remedies) {
    const edited = steps.reduce(
      (spec, step) => EDITS[step.type](spec, step, narrowing.works),
      narrowing.fails,
    );
    expect(await trial(edited), label).toBe(true);
  }
  return { ...findings[0], launches, labels: findings[0].remedies.map(({ label }) => label) };
}

const needing = (condition) => ['-c', `${condition} && exec cat`];

test('one variable among 100 is named, with remedies that work and no value shown', async ({ box }) => {
  box.write('.bash_profile', 'echo Welcome; read -r answer; export SETTING_61=hunter2-61');
  const env = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`SETTING_${n}`, `hunter2-${n}`]));
  const finding = await narrowed(pair(box, '/bin/sh', needing('[ -n "$SETTING_61" ]'), { env }));
  expect(finding).toMatchObject({
    rule: 'needs-variable',
    cause:
      'Unless it fails at random, it needs SETTING_61. Your shell has it; Claude Desktop does not pass it on.',
    labels: ['Copy SETTING_61 from your shell', 'Start it through your login shell'],
  });
  expect(finding.launches).toBeLessThanOrEqual(10);
  expect(finding.evidence[0].lines.slice(-2)).toEqual([
    'starts  with SETTING_61 from your shell',
    'fails   with nothing from your shell, 2 times',
  ]);
  expect(JSON.stringify(finding)).not.toContain('hunter2');
});

test('a variable that the entry sets wrongly, and one that it should not set', async ({ box }) => {
  const wrong = pair(box, '/bin/sh', needing('[ "$MODE" = a ]'), {
    env: { MODE: 'a' },
    clientEnv: { MODE: 'b' },
  });
  expect(await narrowed(wrong)).toMatchObject({ title: 'Wrong MODE', labels: ['Copy MODE from your shell'] });
  const extra = pair(box, '/bin/sh', needing('[ -z "$MODE" ]'), { clientEnv: { MODE: 'b' } });
  expect(await narrowed(extra)).toMatchObject({ fix: 'Correct or remove MODE in the entry.', labels: [] });
});

test("a command outside the client's PATH is given with the interpreter of its #! line", async ({ box }) => {
  const script = box.write('nvm/serve', '#!/usr/bin/env node-9\nprocess.stdin.pipe(process.stdout)', 0o755);
  const folder = dirname(script);
  symlinkSync(NODE, join(folder, 'node-9'));
  box.write('.bash_profile', `PATH=${folder}:$PATH`);
  const finding = await narrowed(
    pair(box, 'serve', [], { env: { PATH: `/nowhere:${folder}:/usr/bin:/bin` } }),
  );
  expect(finding).toMatchObject({
    rule: 'needs-path',
    cause: `It needs serve and node-9 from ${folder}, which your shell has on PATH and Claude Desktop does not.`,
    labels: ['Use the absolute path', 'Set PATH in the entry', 'Start it through your login shell'],
  });
});

test('an absolute path is not offered where the server looks up another program', async ({ box }) => {
  const folder = dirname(box.write('bin/serve', '#!/bin/sh\nexec helper', 0o755));
  box.write('bin/helper', '#!/bin/sh\nexec cat', 0o755);
  const finding = await narrowed(pair(box, 'serve', [], { env: { PATH: `${folder}:/usr/bin:/bin` } }));
  expect(finding.labels).toEqual(['Set PATH in the entry']);
});

test('two runtimes are told apart by version, when only the order of PATH differs', async ({ box }) => {
  const old = dirname(box.write('old/node', '#!/bin/sh\n[ "$1" = --version ] && echo v14.21.3', 0o755));
  const [env, clientEnv] = [{ PATH: `${dirname(NODE)}:${old}` }, { PATH: `${old}:${dirname(NODE)}` }];
  const finding = await narrowed(
    pair(box, 'node', ['-e', 'process.stdin.pipe(process.stdout)'], { env, clientEnv }),
  );
  expect(finding.rule).toBe('needs-runtime');
  expect(finding.cause).toContain(`node ${process.versions.node} (`);
  expect(finding.cause).toContain(`node 14.21.3 that Claude Desktop finds (${old}/node)`);
});

test('the working directory is set only for a client that reads it', async ({ box }) => {
  box.write('serve.sh', 'exec cat');
  const relative = pair(box, '/bin/sh', ['serve.sh']);
  expect(await narrowed(relative)).toMatchObject({
    rule: 'needs-cwd',
    labels: ['Use absolute paths', 'Change to that folder first'],
  });
  const inside = pair(box, '/bin/sh', needing('[ -f serve.sh ]'));
  expect((await narrowed({ ...inside, client: 'codex' })).labels).toEqual(['Set the working directory']);
});

test('several causes at once are all named', async ({ box }) => {
  box.write('data', '');
  const env = { A_URL: '1', B_URL: '1', C_URL: '1', D_URL: '1' };
  const { findings } = await narrow(
    pair(box, '/bin/sh', needing('[ "$B_URL$D_URL" = 11 ] && [ -f data ]'), { env }),
  );
  expect(findings.map(({ title }) => title)).toEqual([
    'Needs its working directory',
    'Needs B_URL and D_URL',
  ]);
});

test("the login shell's variables are read whole, past its greeting", async ({ box }) => {
  box.write('.profile', 'echo "A=greeting"; export PEM="one\nB=two"');
  for (const name of ['HOME', 'SHELL']) vi.stubEnv(name, box.env[name]);
  box.defer(() => vi.unstubAllEnvs());
  const { A, B, PEM } = await loginEnvironment();
  expect([A, B, PEM]).toEqual([undefined, undefined, 'one\nB=two']);
});
