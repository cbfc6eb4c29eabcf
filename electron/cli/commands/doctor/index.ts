import { Option } from 'commander';
import { CLIENTS } from '../../../../shared/clients/registry';
import { wholeNumber, type CliCommand } from '../../common/command';
import { targetOptions } from '../../common/target';
import type { DoctorOptions } from './run';

/** What Claude Code and opencode give a server to start. */
const DEFAULT_TIMEOUT_MS = 30_000;

export const doctor: CliCommand<DoctorOptions> = {
  usage: '[TARGET | SESSION]',
  summary: 'Say why a server is failing or silent, with evidence and the fix',
  description: `Say why a server is failing or silent, with evidence and the fix. Exits 1 on an error finding.

With no operand it reads every config, running server and live recording, and starts nothing. With a SESSION (an id, latest or a file) it reads that recording. With a TARGET (a server's name, a URL, or -- COMMAND ARG...) it starts a copy, as the client would whose config it is from, or opens sessions of its own at the URL. It calls no tool.`,
  options: [
    new Option('--as <client>', 'start it as this client would, or as your shell would').choices([
      ...CLIENTS.map(({ id }) => id),
      'shell',
    ]),
    new Option('--strict', 'exit 1 on a warning too'),
    new Option('--bundle <file>', 'write a masked failure bundle'),
    new Option('--annotations', 'also print GitHub Actions annotations (the default there)').conflicts(
      'json',
    ),
    new Option(
      '--fix [n]',
      'preview the first config edit that is offered, or the nth, and ask before making it',
    )
      .preset('1')
      .argParser(wholeNumber(1, 99))
      .conflicts('json'),
    new Option('-y, --yes', 'make that edit without asking'),
    new Option('--write-secrets', "let that edit put a secret's value into the file"),
    new Option('--mute-rule <rule>', 'stop counting this rule for the server, from now on'),
    new Option('--unmute-rule <rule>', 'count it again'),
    ...targetOptions(DEFAULT_TIMEOUT_MS),
  ],
  examples: [
    'doctor',
    'doctor billing --fix',
    `doctor http://localhost:3000/mcp --header "Authorization: Bearer $TOKEN"`,
    'doctor --as claude-desktop -- npx -y @modelcontextprotocol/server-memory',
    'doctor --strict --bundle failure.json -- node dist/index.js',
  ],
  keepsBrokenConfigs: true,
  run: async (...args) => (await import('./run')).runDoctor(...args),
};
