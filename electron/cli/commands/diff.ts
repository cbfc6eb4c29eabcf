import { InvalidArgumentError, Option } from 'commander';
import { addVariable, repeatable, type CliCommand } from '../command';
import { TARGET_HELP, TARGET_OPTIONS } from '../target';

function addPointer(value: string, earlier: string[] = []): string[] {
  if (!value.startsWith('/'))
    throw new InvalidArgumentError('A pointer starts with /, as in /content/0/text/id.');
  return [...earlier, value];
}

const OPTIONS = [
  new Option('--fail-on <severity>', 'the mildest change that gives exit status 1')
    .choices(['breaking', 'review', 'any', 'never'])
    .default('breaking'),
  new Option('--markdown', 'print Markdown, for a pull request').conflicts('json'),
  new Option('--show-hidden', 'also list what differs in spelling alone'),
  new Option(
    '--mute <pointer>',
    'ignore this part of each result, such as /content/0/text/id; * is any step (repeatable)',
  ).argParser(addPointer),
  ...TARGET_OPTIONS,
];

export const diff: CliCommand = {
  usage: 'A (B | -- COMMAND...)',
  summary: 'Say what changed between two versions, and whether it breaks anyone',
  description:
    "Say what changed between two versions, and whether it breaks anyone. Each side is, tried in this order: 'cmd:COMMAND LINE', a URL, a snapshot or a file that import reads, a session (ID, ID.RUN or latest), NAME@prev for a server's previous inventory, or a server's name. Two sessions are also compared call by call.",
  options: OPTIONS,
  examples: [
    'diff orders@prev orders',
    'diff tools.json --markdown -- node dist/index.js',
    "diff 'cmd:npx -y @playwright/mcp@0.0.68' 'cmd:npx -y @playwright/mcp@0.0.88'",
  ],
  run: async (invocation) => (await import('../compare/diff')).runDiff(invocation),
};

export const replay: CliCommand = {
  usage: 'SESSION TARGET',
  summary: "Send a session's calls to another build, and compare the answers",
  description: `Send a session's calls to another build, and compare the answers. Only reads and tools marked read-only are sent unless you allow others; every skip is listed. A server's name as SESSION stands for its newest session that has calls.\n\n${TARGET_HELP}`,
  options: [
    new Option('--allow <tool>', 'also send calls of this tool (repeatable)').argParser(repeatable),
    new Option('--all', 'send every call, whatever it may change'),
    new Option('--set <field=value>', 'the value of an argument that was masked (repeatable)').argParser(
      addVariable,
    ),
    ...OPTIONS,
  ],
  examples: ['replay latest orders', 'replay latest --allow refund_order -- node dist/index.js'],
  run: async (invocation) => (await import('../compare/replay')).runReplay(invocation),
};
