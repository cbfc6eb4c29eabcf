import { Option } from 'commander';
import { DeckError } from '../../../shared/common/errors';
import { DEFAULT_DRAIN_MS } from '../../../shared/reload/settings';
import { CWD_OPTION, ENV_OPTION, wholeNumber, type CliCommand } from '../common/command';

/** Help and usage errors only: the entry point runs a valid tap command itself. */
export const tap: CliCommand = {
  usage: '-- COMMAND...',
  summary: 'Run a server for another client, and record it',
  description:
    "Put this in a client's config in place of the server's command. It passes bytes, signals and the exit status through unchanged, and records whether or not the app is open.",
  options: [
    new Option('--name <name>', 'what to call the server (default: from the command)'),
    new Option('--reload', 'restart it after each rebuild or crash, with the client still connected'),
    new Option('--watch <path>', 'also watch this file, folder or glob (repeatable; implies --reload)'),
    new Option('--ignore <glob>', 'do not watch this (repeatable)'),
    new Option(
      '--build <command>',
      'watch the sources instead, and run this before a restart (implies --reload)',
    ),
    new Option(
      '--stop-first',
      'stop the old run before starting the new, for a server that cannot run twice',
    ),
    new Option('--stateless', 'the server keeps no data of its own, so its old and new run may overlap'),
    new Option('--drain <ms>', 'how long the old run gets to finish its calls')
      .argParser(wholeNumber(0, 999_999_999))
      .default(DEFAULT_DRAIN_MS),
    new Option('--pty', 'give the server a terminal for stderr, as reload mode does'),
    new Option('--no-pty', 'give it a pipe, even in reload mode'),
    new Option('--data <dir>', 'the data folder, for a client that does not pass MCPDECK_HOME on'),
    ENV_OPTION,
    CWD_OPTION,
  ],
  examples: [
    'tap -- npx -y @modelcontextprotocol/server-memory',
    'tap --name orders -- node dist/index.js',
    "tap --watch src --build 'npx tsc' -- node dist/index.js",
  ],
  run: () => Promise.reject(new DeckError('usage', "Give -- and then the server's command")),
};
