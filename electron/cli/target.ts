import { Option } from 'commander';
import { resolve } from 'node:path';
import { DeckError } from '../../shared/common/errors';
import { explainHealth } from '../../shared/health/health';
import { looksLikeUrl, nameOfUrl } from '../../shared/servers/address';
import { suggestName } from '../../shared/servers/name';
import type { Connection } from '../core/connection/connection';
import type { OneShot } from '../core/instances/one-shot';
import { inheritedEnvironment } from '../core/os/environment';
import { dataPaths } from '../core/os/paths';
import type { CommandSpec } from '../core/run/spawn-failure';
import { isUrlSpec, type ServerSpec, type UrlSpec } from '../core/run/spec';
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
import { refuseUrlOptions, URL_OPTIONS, validUrl, withUrlOptions } from './url-options';

/** What the SDK clients allow. */
const DEFAULT_TIMEOUT_MS = 60_000;

export const TARGET_HELP =
  'TARGET is the name of a server, your own or from a client config, a URL, or -- COMMAND ARG... A fresh copy is started or a new connection made, and recorded.';

export const TARGET_OPTIONS = [
  CLIENT_OPTION,
  CONFIG_OPTION,
  ENV_OPTION,
  CWD_OPTION,
  ...URL_OPTIONS,
  new Option('--timeout <ms>', 'how long to wait for each answer')
    .argParser(wholeNumber(1, 2 ** 31 - 1))
    .default(DEFAULT_TIMEOUT_MS),
  JSON_OPTION,
];

/** Without `words` or `url`, it is the name of a server that has yet to be looked up. */
export function commandOrName(invocation: Invocation): {
  name: string;
  words?: Pick<CommandSpec, 'command' | 'args'>;
  /** With what the options add to it. */
  url?: UrlSpec;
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

  const name = onlyOperand(invocation, 'a server name, a URL, or -- and a command');
  if (!looksLikeUrl(name)) return { name };
  const url = withUrlOptions({ url: validUrl(name), headers: {} }, invocation.options);
  return { name: nameOfUrl(name), url };
}

/** A command or a URL, as opposed to the name of a server. */
export const isTypedOut = ({ command, operands: [word = ''] }: Invocation) =>
  Boolean(command) || looksLikeUrl(word);

/** `sharesOptions`: they may be meant for another target of the same command. */
export async function resolveTarget(invocation: Invocation, sharesOptions = false): Promise<OneShot> {
  const { env, cwd, timeout = DEFAULT_TIMEOUT_MS } = invocation.options;
  const { name, words, url } = commandOrName(invocation);
  const spec: ServerSpec = words
    ? { ...words, env: inheritedEnvironment() }
    : (url ?? (await (await import('./named-server')).specOfNamed(name, invocation.options)));
  if (!isUrlSpec(spec) && !sharesOptions) refuseUrlOptions(invocation.options);
  return {
    paths: dataPaths(),
    name,
    spec: isUrlSpec(spec)
      ? withUrlOptions(spec, invocation.options)
      : { ...spec, env: { ...spec.env, ...env }, cwd: cwd === undefined ? spec.cwd : resolve(cwd) },
    timeoutMs: timeout,
    onProblem: (problem) => printError(`warning: ${explainHealth(problem)}`),
  };
}

/** Uses a fresh copy of TARGET. What that takes is loaded here, so that other commands start without it. */
export async function withTarget<T>(
  invocation: Invocation,
  eofGraceMs: number,
  use: (connection: Connection, target: OneShot) => Promise<T>,
): Promise<T> {
  const target = await resolveTarget(invocation);
  const { withServer } = await import('../core/instances/one-shot');
  return withServer({ ...target, eofGraceMs }, (connection) => use(connection, target));
}
