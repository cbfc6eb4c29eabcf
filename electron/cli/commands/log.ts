import { Option } from 'commander';
import { JSON_OPTION, type CliCommand } from '../command';

export const log: CliCommand = {
  usage: 'SESSION',
  summary: 'Print a recording',
  description:
    "Print a recording: → from the client, ← from the server, · stderr, # events. Routine HTTP exchanges show only with --json. SESSION is an id, latest, a file, or a server's name for its newest session. In a terminal messages are indented; in a pipe each is one line.",
  options: [
    new Option(
      '--filter <terms>',
      'words, "phrases", /regexes/, -negation, and keys such as tool: status:error slower:500ms',
    ),
    new Option('-f, --follow', 'keep printing until the session ends'),
    new Option('--compact', 'one line for each message').conflicts(['json', 'pretty']),
    new Option('--pretty', 'indent messages, even in a pipe').conflicts('json'),
    JSON_OPTION,
  ],
  examples: [
    'log latest',
    "log -f orders --filter '-method:ping'",
    "log latest --filter 'tool:refund status:error'",
    `log latest --json | jq 'select(.message.error)'`,
  ],
  run: async (invocation) => (await import('../log/run')).runLog(invocation),
};
