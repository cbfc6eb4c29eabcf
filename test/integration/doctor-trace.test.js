import { existsSync } from 'node:fs';
import ts from 'typescript';
import { expect } from 'vitest';
import { traceStdout } from '../../electron/core/doctor/trace-stdout';
import { fixture, NODE, wire } from '../support/sandbox.js';
import { test } from '../support/test.js';

function traced(box, [command, ...args], env) {
  const trace = traceStdout({ command, args, env: { ...box.env, ...env } });
  box.defer(trace.dispose);
  return { ...trace, child: box.spawn([command, ...args], { env: trace.spec.env }) };
}

const WRITES = [
  `console.log('ready');`,
  `console.info({ port: 1 });`,
  `process.stdout.write('no newline');`,
  `writeSync(1, Buffer.from('raw\\n'));`,
  `console.log(JSON.stringify({ level: 30 }));`,
];
const HARMLESS = [
  `console.error('fine');`,
  `console.log(JSON.stringify({ id: 1, jsonrpc: '2.0' }));`,
  `for (const part of ['{"id":2,', '"jsonrpc":"2.0"}', '\\n']) process.stdout.write(part);`,
];

test.for([
  ['a.cjs', `const { writeSync } = require('fs');`],
  ['a.mjs', `import { writeSync } from 'node:fs';`],
])('each stray write in %s is placed, and the output is unchanged', async ([name, imports], { box }) => {
  const lines = [imports, ...HARMLESS, ...WRITES];
  const file = box.write(`café au lait/${name}`, lines.join('\r\n'));
  const { child, writers } = traced(box, [NODE, file]);
  expect(await child.done).toEqual(await box.spawn([NODE, file]).done);
  expect(writers()).toEqual(WRITES.map((text) => ({ file, text, line: lines.indexOf(text) + 1 })));
});

test("a library's write is put down to the line that called it, under npm and beside the user's preload", async ({
  box,
}) => {
  box.write('node_modules/@acme/env/index.js', `exports.load = () => console.log('tip');`);
  box.write('package.json', '{"scripts":{"start":"node a.js"}}');
  const file = box.write('a.js', `if (global.isPreloaded)\n  require('@acme/env').load();`);
  const NODE_OPTIONS = `--require ${box.write('own.js', 'global.isPreloaded = true')}`;
  const { child, writers } = traced(box, ['npm', 'start', '--silent', '--no-update-notifier'], {
    NODE_OPTIONS,
  });
  await child.done;
  expect(writers()).toEqual([{ file, line: 2, text: `require('@acme/env').load();`, via: '@acme/env' }]);
});

test('an installed server is placed in its own file', async ({ box }) => {
  const file = box.write('node_modules/server/index.js', `console.log('ready')`);
  const { child, writers } = traced(box, [NODE, file]);
  await child.done;
  expect(writers()).toMatchObject([{ file, line: 1 }]);
});

test('a source map leads back to the TypeScript', async ({ box }) => {
  const source = `interface A {\n  a: 1;\n}\n\nconsole.log('ready' as string);`;
  const file = box.write('a.ts', source);
  const { outputText } = ts.transpileModule(source, {
    fileName: 'a.ts',
    compilerOptions: { inlineSourceMap: true },
  });
  const { child, writers } = traced(box, [NODE, box.write('a.js', outputText)]);
  await child.done;
  expect(writers()).toMatchObject([{ file, line: 5 }]);
});

test('a clean server has no writers, and nothing is left behind', async ({ box }) => {
  const { child, writers, dispose, spec } = traced(box, fixture());
  expect(await wire(child).initialize()).toHaveProperty('result');
  expect(writers()).toEqual([]);
  dispose();
  expect(existsSync(spec.env.PYTHONPATH)).toBe(false);
});

test('a helper whose output the server captures is not blamed', async ({ box }) => {
  box.write('helper.js', `console.log('1.0.0')`);
  const run = `require('child_process').execFileSync(process.execPath, ['helper.js']);`;
  const file = box.write('a.js', [run, WRITES[0], HARMLESS[1]].join('\n'));
  const { child, writers } = traced(box, [NODE, file]);
  await child.done;
  expect(writers()).toMatchObject([{ file, line: 2 }]);
});
