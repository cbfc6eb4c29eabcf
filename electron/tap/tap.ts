import { constants } from 'node:os';
import { parseArgs } from 'node:util';
import { suggestName } from '../../shared/servers/name';
import { splitPair } from '../../shared/servers/pair';
import type { Exit } from '../../shared/session/journal';
import { AttachedInstance } from '../core/instances/attached';
import { inheritedEnvironment } from '../core/instances/environment';
import { dataPaths } from '../core/paths';

const FORWARDED: NodeJS.Signals[] =
  process.platform === 'win32'
    ? ['SIGINT', 'SIGTERM', 'SIGBREAK']
    : ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'];

const OPTIONS = {
  name: { type: 'string' },
  data: { type: 'string' },
  cwd: { type: 'string' },
  env: { type: 'string', multiple: true },
  reload: { type: 'boolean' },
  watch: { type: 'string', multiple: true },
  ignore: { type: 'string', multiple: true },
  build: { type: 'string' },
  'stop-first': { type: 'boolean' },
  stateless: { type: 'boolean' },
  drain: { type: 'string' },
  'no-pty': { type: 'boolean' },
} as const;

function parse(words: string[]) {
  const dashes = words.indexOf('--');
  const [command, ...args] = words.slice(dashes + 1);
  if (dashes === -1 || !command) return undefined;
  try {
    const { values } = parseArgs({ args: words.slice(0, dashes), options: OPTIONS });
    const variables = (values.env ?? []).map(splitPair);
    if (!variables.every((pair) => pair !== undefined) || !/^\d{1,9}$/.test(values.drain ?? '0'))
      return undefined;
    return { ...values, command, args, env: Object.fromEntries(variables) };
  } catch {
    return undefined;
  }
}

function exitAs({ code, signal }: Exit): never {
  if (signal) {
    // Removing a signal's last listener restores the default action, even for one that Node ignores.
    if (signal !== 'SIGKILL') process.on(signal, () => {}).removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(code ?? 128 + constants.signals[signal as NodeJS.Signals]);
}

/** False if the words are no valid tap command, which the full command line then explains. */
export function runTap(words: string[]): boolean {
  const options = parse(words);
  if (!options) return false;
  const { command, args, cwd, watch, ignore, build, drain } = options;
  const on = options.reload ?? (watch || build ? true : undefined);
  const flags = {
    on,
    watch,
    ignore,
    build,
    stopFirst: options['stop-first'],
    stateless: options.stateless,
    drainMs: drain && Number(drain),
  };

  for (const signal of FORWARDED) process.on(signal, () => instance.forward(signal));
  const instance = new AttachedInstance({
    paths: dataPaths(options.data),
    name: options.name ?? suggestName(command, args),
    spec: { command, args, cwd, env: { ...inheritedEnvironment(), ...options.env } },
    pty: !options['no-pty'],
    reload: Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined)),
    stdio: process,
  });
  void instance.exit.then(exitAs);
  return true;
}
