import { Option } from 'commander';
import { DeckError } from '../../../shared/common/errors';
import { DEFAULT_DRAIN_MS } from '../../../shared/reload/settings';
import type { TAP_OPTIONS } from '../../tap/options';
import { CWD_OPTION, ENV_OPTION, wholeNumber, type CliCommand } from '../common/command';

/** One for each option that the tap parses, which it does without loading Commander. */
const OPTIONS: Record<keyof typeof TAP_OPTIONS, Option> = {
  name: new Option('--name <name>', 'what to call the server (default: from the command)'),
  reload: new Option('--reload', 'restart it after each rebuild or crash, with the client still connected'),
  watch: new Option('--watch <path>', 'also watch this file, folder or glob (repeatable; implies --reload)'),
  ignore: new Option('--ignore <glob>', 'do not watch this (repeatable)'),
  build: new Option(
    '--build <command>',
    'watch the sources instead, and run this before a restart (implies --reload)',
  ),
  'stop-first': new Option(
    '--stop-first',
    'stop the old run before starting the new, for a server that cannot run twice',
  ),
  stateless: new Option(
    '--stateless',
    'the server keeps no data of its own, so its old and new run may overlap',
  ),
  drain: new Option('--drain <ms>', 'how long the old run gets to finish its calls')
    .argParser(wholeNumber(0, 999_999_999))
    .default(DEFAULT_DRAIN_MS),
  pty: new Option('--pty', 'give the server a terminal for stderr, as reload mode does'),
  'no-pty': new Option('--no-pty', 'give it a pipe, even in reload mode'),
  data: new Option('--data <dir>', 'the data folder, for a client that does not pass MCPDECK_HOME on'),
  env: ENV_OPTION,
  cwd: CWD_OPTION,
};

/** Help and usage errors only: the entry point runs a valid tap command itself. */
export const tap: CliCommand = {
  usage: '-- COMMAND...',
  summary: 'Run a server for another client, and record it',
  description:
    "Put this in a client's config in place of the server's command. It passes bytes, signals and the exit status through unchanged, and records whether or not the app is open.",
  options: Object.values(OPTIONS),
  examples: [
    'tap -- npx -y @modelcontextprotocol/server-memory',
    'tap --name orders -- node dist/index.js',
    "tap --watch src --build 'npx tsc' -- node dist/index.js",
  ],
  run: () => Promise.reject(new DeckError('usage', "Give -- and then the server's command")),
};
