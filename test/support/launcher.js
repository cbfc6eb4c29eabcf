import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { fixture, wire } from './sandbox.js';

export const serversJson = (servers) =>
  JSON.stringify(
    {
      mcpServers: Object.fromEntries(
        Object.entries(servers).map(([name, [command, ...args]]) => [name, { command, args }]),
      ),
    },
    null,
    2,
  );

export function commandIn(file, name) {
  const { command, args } = JSON.parse(readFileSync(file, 'utf8')).mcpServers[name];
  return [command, ...args];
}

/** An attached entry's command, made to need the native module. */
export const withPty = (command) => command.toSpliced(1, 0, '--pty');

/** Starts an attached entry of the fixture as a client would, and expects the server to see no difference. */
export async function expectExactEnvironment(box, command) {
  const preload = box.write(
    'preload.cjs',
    'require("fs").appendFileSync(__filename + ".log", process.argv[1] + "\\n")',
  );
  const cleared = Object.fromEntries(Object.keys(box.env).map((name) => [name, undefined]));
  const environments = [
    {
      PATH: '',
      'my-key': 'a b',
      'dotted.name': '',
      NODE_OPTIONS: `--require ${preload}`,
      BASH_ENV: '/no/such/file',
    },
    {
      PWD: '/else where',
      OLDPWD: '/gone',
      SHLVL: '7',
      _: '/bin/x',
      PS1: 'two\nlines',
      IFS: 'x\n',
      SHELLOPTS: 'xtrace',
      LC_ALL: 'xx_YY.UTF-8',
      ELECTRON_RUN_AS_NODE: '',
      MCPDECK_HOME: '/ignored',
    },
  ];
  for (const env of environments) {
    const child = box.spawn(command, { env: { ...cleared, ...env } });
    expect((await wire(child).call('about')).env).toEqual(env);
    child.stdin.end();
    expect(await child.done).toMatchObject({ code: 0, stderr: 'got end of input\n' });
  }
  expect(new Set(readFileSync(`${preload}.log`, 'utf8').trim().split('\n'))).toEqual(new Set([fixture()[1]]));
}
