import { Option } from 'commander';
import { CONFIG_OPTION, JSON_OPTION, type CliCommand } from '../command';

export const exportCommand: CliCommand = {
  usage: 'SESSION',
  summary: 'Write a masked copy of a recording',
  description:
    "Write a masked copy of a recording. SESSION is an id, latest, a file, or a server's name for its newest session. Every format can be imported again.",
  options: [
    new Option('-o, --output <file>', 'write to this file instead of stdout'),
    new Option(
      '--format <format>',
      "session (the default): everything; json: an array; jsonrpc: the lines on the client's wire",
    ).choices(['session', 'json', 'jsonrpc']),
    CONFIG_OPTION,
    new Option('--json', 'print JSON and nothing else: the array, or with -o what was written'),
  ],
  examples: ['export latest -o bug.ndjson', 'export orders --format jsonrpc | jq .method'],
  run: async (invocation) => (await import('./export')).runExport(invocation),
};

export const importCommand: CliCommand = {
  usage: 'FILE [FILE2]',
  summary: 'Add an export or a log to the recordings',
  description:
    'Add an export or a log to the recordings, masked. The format is told from the content: our exports, plain JSON-RPC lines (one file, or the two directions as two), "<ISO time> IN|OUT <json>" lines, mcp-bash\'s payload.debug.log, or Claude Desktop\'s mcp-server-*.log.',
  options: [new Option('--name <name>', "the server's name"), CONFIG_OPTION, JSON_OPTION],
  examples: ['import ~/Library/Logs/Claude/mcp-server-orders.log', 'import in.jsonl out.jsonl --name orders'],
  run: async (invocation) => (await import('./import')).runImport(invocation),
};
