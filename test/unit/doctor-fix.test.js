import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { Fix } from '../../electron/core/discovery/edits/fix';
import { ConfigFiles } from '../../electron/core/discovery/configs/config-files';
import { scanConfigs } from '../../electron/core/discovery/configs/scan';
import { dataPaths } from '../../electron/core/os/paths';
import { readEntry } from '../../shared/configs/entry-shapes';
import { valueAt } from '../../shared/common/json';
import { fixEntry } from '../../shared/configs/fix-entry';
import { formatOf } from '../../shared/configs/formats';
import { applySteps } from '../../shared/configs/steps';
import { unwrapEntry, wrapEntry } from '../../shared/configs/wrap';
import { FILES, word } from '../support/config-texts.js';
import { test } from '../support/test.js';

const SHELL = { API_TOKEN: 'sh,"ort', PLAIN: 'plain', DATABASE: 'postgres://me:hunter2hunter2@localhost/db' };
const step = (type, fields) => fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });
const index = fc.nat(3);
const anySteps = fc.array(
  fc.oneof(
    step('set-command', { command: word.filter(Boolean) }),
    step('prefix-command', { words: fc.array(word.filter(Boolean), { maxLength: 2 }) }),
    step('set-argument', { index, value: word }),
    step('insert-argument', { index, value: word }),
    step('remove-argument', { index }),
    step('set-cwd', { cwd: word }),
    step('set-variable', { name: fc.constantFrom('K', 'NEW', 'a.b c', 'true'), value: word }),
    step('copy-variable', { name: fc.constant('PLAIN') }),
  ),
  { maxLength: 5 },
);

test.for(Object.keys(FILES))(
  'steps change an entry in %s as they change a command, attached or not',
  (file) => {
    const format = formatOf(file);
    const launchAt = (text, path) => {
      const { command, args, env, cwd } = readEntry(valueAt(format.parse(text), path));
      return { command, args, env, cwd };
    };
    fc.assert(
      fc.property(
        FILES[file],
        anySteps,
        fc.boolean(),
        fc.boolean(),
        ([written, [path, ...others]], drawn, isAttached, isCrlf) => {
          const text = isCrlf ? written.replaceAll('\n', '\r\n') : written;
          const before = launchAt(text, path);
          const steps = drawn.filter(
            ({ type, index = -1 }) => index < before.args.length + (type === 'insert-argument'),
          );
          const wrapped = isAttached
            ? wrapEntry(format, text, path, ['/x/mcpdeck-launcher', '--'])
            : { text };
          const fixed = fixEntry(
            format,
            wrapped.text,
            { client: 'unknown', path, variables: [] },
            steps,
            (name) => SHELL[name],
          ).text;
          const after = isAttached ? unwrapEntry(format, fixed, path, wrapped.undo).text : fixed;

          expect(launchAt(after, path)).toEqual(applySteps(before, steps, SHELL));
          for (const other of others) expect(launchAt(after, other)).toEqual(launchAt(text, other));
          expect(fixed.match(/(#|\/\/) why/g)).toEqual(wrapped.text.match(/(#|\/\/) why/g));
          if (text.includes('\r\n')) expect(fixed).not.toMatch(/(?<!\r)\n/);
        },
      ),
      { numRuns: 200 },
    );
  },
);

function fixIn(box, path, text, ...steps) {
  const file = box.write(path, text);
  const machine = {
    platform: 'linux',
    home: box.home,
    env: { MCPDECK_SYSTEM_ROOT: join(box.home, 'system') },
  };
  const [entry] = scanConfigs(new ConfigFiles(), { machine, folders: [] }).entries;
  const plan = () => new Fix(dataPaths(box.data), entry, steps, SHELL);
  return { file, plan, read: () => readFileSync(file, 'utf8') };
}

const DESKTOP = '.config/Claude/claude_desktop_config.json';
const GOOSE = '.config/goose/config.yaml';
const json = (more = '') => `{"mcpServers": {"s": {"command": "node"${more}}}}`;
const copy = (name) => ({ type: 'copy-variable', name });
const TOML = '[mcp_servers.s]\ncommand = "node" # mine\n';

test.for([
  ['.claude.json', json(), copy('API_TOKEN'), json(', "env": { "API_TOKEN": "${API_TOKEN}" }')],
  [
    '.cursor/mcp.json',
    `\ufeff${json(', "env": {}')}`,
    copy('API_TOKEN'),
    `\ufeff${json(', "env": { "API_TOKEN": "${env:API_TOKEN}" }')}`,
  ],
  [DESKTOP, json(', "env": null'), copy('PLAIN'), json(', "env": { "PLAIN": "plain" }')],
  ['.codex/config.toml', TOML, copy('API_TOKEN'), `${TOML}env_vars = ["API_TOKEN"]\n`],
  [
    '.codex/config.toml',
    `${TOML}[mcp_servers.s.env]\n`,
    { type: 'set-variable', name: 'A', value: 'b' },
    `${TOML}[mcp_servers.s.env]\nA = "b"\n`,
  ],
  [
    GOOSE,
    'extensions:\n  s:\n    envs:\n    cmd: node\n',
    copy('PLAIN'),
    'extensions:\n  s:\n    envs: { PLAIN: "plain" }\n    cmd: node\n',
  ],
])('%s gets a variable in its own way (%#)', ([path, text, step, expected], { box }) => {
  const { plan, read } = fixIn(box, path, text, step);
  const fix = plan();
  expect(read()).toBe(text);
  fix.apply(fix.plan.stamp, false);
  expect(read()).toBe(expected);
});

test.for(['API_TOKEN', 'DATABASE'])(
  'the secret in %s is never planned, and written only with consent',
  (name, { box }) => {
    const text = json(', "env": {"PASSWORD": "neighbour,secret"}');
    const { plan, read } = fixIn(box, DESKTOP, text, copy(name));
    const fix = plan();
    expect(fix.plan.secrets).toEqual([name]);
    expect(fix.plan.after).toContain(`"${name}": "[masked]"`);
    expect(fix.plan.before + fix.plan.after).not.toMatch(/ort|hunter2|secret/);
    expect(() => fix.apply(fix.plan.stamp, false)).toThrow(/consent/);
    expect(read()).toBe(text);
    plan().apply(fix.plan.stamp, true);
    expect(JSON.parse(read()).mcpServers.s.env[name]).toBe(SHELL[name]);
  },
);

test('a file that has changed or is read-only is not written', ({ box }) => {
  const { file, plan, read } = fixIn(box, DESKTOP, json(), copy('PLAIN'));
  const fix = plan();
  box.write(DESKTOP, `${json()}\n`);
  expect(() => fix.apply(fix.plan.stamp, false)).toThrow(/changed/);
  expect(() => plan().apply(fix.plan.stamp, false)).toThrow(/changed/);
  box.write(DESKTOP, json(', "args": []'));
  expect(plan).toThrow(/changed/);
  chmodSync(file, 0o444);
  expect(plan).toThrow(/read-only/);
  expect(read()).toBe(json(', "args": []'));
});

test.for([
  [DESKTOP, json(), { type: 'set-cwd', cwd: '/a' }, /working directory/],
  [DESKTOP, json(), { type: 'remove-argument', index: 0 }, /no argument 1/],
  [DESKTOP, json(), copy('UNSET'), /no variable UNSET/],
  [DESKTOP, json(), { type: 'set-command', command: 'node' }, /already/],
  [GOOSE, 'extensions:\n  s: &s\n    cmd: node\n  t: *s\n', { type: 'set-command', command: 'a' }, /safely/],
])('a step that cannot be carried out says why (%#)', ([path, text, step, reason], { box }) => {
  expect(fixIn(box, path, text, step).plan).toThrow(reason);
});
