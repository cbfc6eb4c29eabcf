import { resolve } from 'node:path';
import { Option } from 'commander';
import { DeckError } from '../../shared/errors';
import { explainHealth } from '../../shared/health/health';
import { suggestName } from '../../shared/servers/name';
import { inheritedEnvironment } from '../core/instances/environment';
import type { OneShot } from '../core/instances/one-shot';
import { dataPaths } from '../core/paths';
import type { CommandSpec } from '../core/supervisor/spawn-failure';
import {
  CLIENT_OPTION,
  CONFIG_OPTION,
  CWD_OPTION,
  ENV_OPTION,
  JSON_OPTION,
  onlyOperand,
  wholeNumber,
  type Invocation,
} from './command';
import { printError } from './output';

/** What the SDK clients allow. */
const DEFAULT_TIMEOUT_MS = 60_000;

export const TARGET_HELP =
  'TARGET is the name of a server, your own or from a client config, or -- COMMAND ARG... Either way a fresh copy is started, and recorded.';

export const TARGET_OPTIONS = [
  CLIENT_OPTION,
  CONFIG_OPTION,
  ENV_OPTION,
  CWD_OPTION,
  new Option('--timeout <ms>', 'how long to wait for each answer')
    .argParser(wholeNumber(1, 2 ** 31 - 1))
    .default(DEFAULT_TIMEOUT_MS),
  JSON_OPTION,
];

/** Without `words`, it is the name of a server that has yet to be looked up. */
export function commandOrName(invocation: Invocation): {
  name: string;
  words?: Pick<CommandSpec, 'command' | 'args'>;
} {
  const [command, ...args] = invocation.command ?? [];
  if (command && invocation.operands.length > 0) {
    throw new DeckError(
      'usage',
      `Give a server name or a command, not both ("${invocation.operands[0]}" and "${command}")`,
    );
  }
  if (command)
    return {
      name: suggestName(command, args, invocation.options.cwd ?? process.cwd()),
      words: { command, args },
    };

  const name = onlyOperand(invocation, 'a server name, or -- and a command');
  if (/^https?:\/\//.test(name))
    throw new DeckError('not-stdio', 'That is a URL. MCP Deck runs stdio servers: give a name or a command');
  return { name };
}

export async function resolveTarget(invocation: Invocation): Promise<OneShot> {
  const { env, cwd, timeout = DEFAULT_TIMEOUT_MS } = invocation.options;
  const { name, words } = commandOrName(invocation);
  const spec: CommandSpec = words
    ? { ...words, env: inheritedEnvironment() }
    : await (await import('./named-server')).specOfNamed(name, invocation.options);
  return {
    paths: dataPaths(),
    name,
    spec: { ...spec, env: { ...spec.env, ...env }, cwd: cwd === undefined ? spec.cwd : resolve(cwd) },
    timeoutMs: timeout,
    onProblem: (problem) => printError(`warning: ${explainHealth(problem)}`),
  };
}
