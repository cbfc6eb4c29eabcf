import { InvalidArgumentError, Option } from 'commander';
import { DeckError } from '../../shared/common/errors';
import { splitPair } from '../../shared/servers/pair';

export interface Options {
  json?: boolean;
  env?: Record<string, string>;
  cwd?: string;
  header?: string[];
  caFile?: string;
  acceptSelfSigned?: boolean;
  healthUrl?: string;
  sse?: boolean;
  timeout?: number;
  client?: string;
  pid?: number;
  config?: string[];
  all?: boolean;
  reload?: boolean;
  dryRun?: boolean;
  orphans?: boolean;
  yes?: boolean;
  args?: string;
  output?: string;
  format?: string;
  autostart?: boolean;
  follow?: boolean;
  filter?: string;
  compact?: boolean;
  pretty?: boolean;
  web?: boolean;
  demo?: boolean;
  port?: number;
  http?: boolean;
  browser?: boolean;
  allow?: string[];
  set?: Record<string, string>;
  mute?: string[];
  failOn?: string;
  markdown?: boolean;
  showHidden?: boolean;
  as?: string;
  strict?: boolean;
  bundle?: string;
  annotations?: boolean;
  fix?: number;
  writeSecrets?: boolean;
  muteRule?: string;
  unmuteRule?: string;
  name?: string;
  pin?: boolean;
  unpin?: boolean;
  delete?: boolean;
  force?: boolean;
  prune?: boolean;
  payloads?: string;
  sessionLimit?: number;
  totalLimit?: number;
}

export interface Invocation {
  operands: string[];
  /** What follows `--`. */
  command?: string[];
  options: Options;
}

export interface CliCommand {
  /** Its operands, if it takes any. */
  usage?: string;
  summary: string;
  description?: string;
  options: Option[];
  examples: string[];
  /** Resolves to the exit status, or nothing for 0. */
  run(invocation: Invocation): Promise<number | void>;
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export const repeatable = (text: string, earlier: string[] = []) => [...earlier, text];

export function addVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pair = splitPair(text);
  if (!pair) throw new InvalidArgumentError('It must be NAME=value.');
  return { ...earlier, [pair[0]]: pair[1] };
}

export const JSON_OPTION = new Option('--json', 'print JSON and nothing else');
export const ENV_OPTION = new Option('--env <K=V>', 'set a variable for the server (repeatable)').argParser(
  addVariable,
);
export const CLIENT_OPTION = new Option('--client <id>', "only that client's, such as cursor or claude-code");
export const CONFIG_OPTION = new Option(
  '--config <file>',
  "also read this file, in any client's format (repeatable)",
).argParser(repeatable);
export const CWD_OPTION = new Option('--cwd <dir>', "the server's working directory");

export function onlyOperand({ operands }: Invocation, what: string): string {
  const [operand, extra] = operands;
  if (operand === undefined) throw new DeckError('usage', `Give ${what}`);
  if (extra !== undefined) throw new DeckError('usage', `Give only ${what}; "${extra}" is one word too many`);
  return operand;
}
