import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startupFindings } from '../../shared/doctor/startup';
import { NODE, real, ROOT } from '../support/sandbox.js';
import { test } from '../support/test.js';

const linesOf = (text) => text.split('\n').filter(Boolean).slice(-30);

async function diagnose(box, [command, ...args], env) {
  const { code, signal, stderr, stdout } = await box.spawn([command, ...args], { env }).done;
  const launch = { command, args, cwd: box.home, envNames: Object.keys({ ...box.env, ...env }) };
  return startupFindings({ stderr: linesOf(stderr), stdout, launch, exit: { code, signal } })[0];
}

async function listen(box, respond) {
  const server = createServer(respond).listen(0, '127.0.0.1');
  await once(server, 'listening');
  box.defer(() => server.close());
  return server;
}

const LISTEN = `require('net').createServer()`;

test.for([
  ['missing-module', 'a.cjs', `require('left-pad-9')`, 'left-pad-9'],
  ['missing-module', 'a.mjs', `import 'left-pad-9'`, 'left-pad-9'],
  ['missing-module', 'a.mjs', `import './tools'`, 'tools'],
  ['missing-module', 'a.cjs', `require(__dirname + '/tools')`, 'tools'],
  ['broken-package-cache', '_npx/0af3/node_modules/s/a.cjs', `require('./gone')`, 'incomplete'],
  ['broken-package-cache', '_npx/0af3/node_modules/s/a.mjs', `import 'gone'`, 'incomplete'],
  ['wrong-runtime', 'a.ts', `enum Kind { A }`, 'TypeScript'],
  ['wrong-runtime', 'a.cjs', `import fs from 'fs'`, 'wrong kind of module'],
  ['wrong-runtime', 'a.mjs', `require('fs')`, 'wrong kind of module'],
  ['wrong-runtime', 'a.cjs', `Bun.serve()`, 'Bun is not defined'],
  ['native-module-mismatch', 'a.cjs', `fs.writeFileSync('x.node', 'x'); require('./x.node')`, 'compiled'],
  ['missing-program', 'a.cjs', `require('child_process').spawn('ffmpeg-9')`, 'ffmpeg-9'],
  ['missing-file', 'a.cjs', `fs.readFileSync('conf.json')`, 'conf.json'],
  ['missing-variable', 'a.cjs', `throw new Error('DB_URL environment variable is required')`, 'DB_URL'],
  ['missing-variable', 'a.cjs', `console.error('Please set API_KEY first')`, 'API_KEY'],
  [
    'missing-variable',
    'a.cjs',
    `const { z } = require('${ROOT}node_modules/zod');\nz.object({ TOKEN: z.string() }).parse(process.env)`,
    'TOKEN',
  ],
  ['credentials-refused', 'a.cjs', `throw new Error('Request failed with status code 401')`, '401'],
  ['lock-held', 'a.cjs', `for (;;) fs.openSync('app.lock', 'wx')`, 'app.lock'],
  [
    'port-in-use',
    'a.cjs',
    `const s = ${LISTEN}.listen(0, '127.0.0.1', () => ${LISTEN}.listen(s.address().port, '127.0.0.1'))`,
    /port \d+/,
  ],
  [
    'service-unreachable',
    'a.cjs',
    `const s = ${LISTEN}.listen(0, '127.0.0.1', () => { const { port } = s.address(); s.close(() => fetch('http://127.0.0.1:' + port)) })`,
    'ECONNREFUSED',
  ],
  ['bad-arguments', 'a.cjs', `require('util').parseArgs({ args: ['--prot'] })`, '--prot'],
  ['syntax-error', 'a.cjs', `const = 'EADDRINUSE: permission denied'`, 'Unexpected token'],
  ['uncaught-exception', 'a.cjs', `JSON.parse('{')`, 'JSON'],
  ['uncaught-exception', 'a.cjs', `null['API_KEY is required'.length]`, 'TypeError'],
  ['uncaught-exception', 'a.cjs', `console.error('connect ECONNREFUSED'); start()`, 'start is not defined'],
  ['exits-at-once', 'a.cjs', `console.error('Server ready')`, 'status 0'],
])('%s: %s with %s', async ([rule, file, code, cause], { box }) => {
  const source = code.includes('fs.') ? `const fs = require('fs');\n${code}` : code;
  const finding = await diagnose(box, [NODE, box.write(file, source)]);
  expect(finding?.rule).toBe(rule);
  expect(finding.cause).toMatch(cause);
});

test('a relative entry file is said to depend on the folder', async ({ box }) => {
  expect(await diagnose(box, [NODE, 'dist/index.js'])).toMatchObject({
    rule: 'missing-entry-file',
    fix: expect.stringContaining(`looked for from ${box.home}`),
  });
  expect((await diagnose(box, [NODE, '~/index.js'])).fix).toContain('~');
});

test.for(['a.cjs', 'a.mjs'])(
  'a fault in %s is placed, whatever its folder is called',
  async (name, { box }) => {
    const file = box.write(`café (2)/${name}`, '\n\nthrow new RangeError("no")');
    expect((await diagnose(box, [NODE, file])).location).toEqual({ file, line: 3 });
  },
);

test('a heap that runs out', async ({ box }) => {
  const grow = `exec "$0" --max-old-space-size=8 -e 'for (const all = []; ; ) all.push({})'`;
  const finding = await diagnose(box, ['sh', '-c', `ulimit -c 0; ${grow}`, NODE]);
  expect(finding?.rule).toBe('out-of-memory');
});

test.for([
  ['wrong-runtime', '#!/usr/bin/env node-9\n'],
  ['missing-program', '#!/bin/sh\nexec uv-9 run\n'],
  ['missing-variable', '#!/bin/sh\nset -u\necho $TOKEN\n'],
  ['permission-denied', '#!/bin/sh\n: > plain; ./plain\n'],
  ['native-crash', '#!/bin/sh\nulimit -c 0; kill -SEGV $$\n'],
  [undefined, '#!/bin/sh\necho bye >&2; exit 3\n'],
])('%s: a script with %j', async ([rule, text], { box }) => {
  expect((await diagnose(box, [box.write('start', text, 0o755)]))?.rule).toBe(rule);
});

test('a real server that is given no folder that exists', async ({ box }) => {
  expect((await diagnose(box, real('filesystem', join(box.home, 'gone'))))?.rule).toBe('missing-file');
});

test('npx with a registry that lacks the package, and with one that is down', async ({ box }) => {
  const registry = await listen(box, (_, response) => response.writeHead(404).end('{}'));
  mkdirSync(join(box.home, 'node_modules'));
  const env = {
    npm_config_registry: `http://127.0.0.1:${registry.address().port}`,
    npm_config_fetch_retries: '0',
    npm_config_update_notifier: 'false',
  };
  expect(await diagnose(box, ['npx', '-y', 'no-such-server'], env)).toMatchObject({
    rule: 'package-not-found',
    cause: expect.stringContaining('no-such-server'),
  });
  registry.close();
  expect((await diagnose(box, ['npx', '-y', 'no-such-server'], env))?.rule).toBe('registry-unreachable');
});

test.for([
  [
    'serves-http',
    `const s = ${LISTEN}.listen(0, '127.0.0.1', () => console.error('Listening on port', s.address().port))`,
  ],
  [
    'waiting-at-prompt',
    `require('readline').createInterface(process.stdin, process.stderr).question('Enter your token: ', () => {})`,
  ],
])('%s: a server that stays silent', async ([rule, code], { box }) => {
  const child = box.spawn([NODE, '-e', code]);
  await expect.poll(() => startupFindings({ stderr: linesOf(child.text('stderr')) })[0]?.rule).toBe(rule);
});
