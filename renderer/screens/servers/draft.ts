import { DeckError } from '../../../shared/common/errors';
import { formatWords, splitWords } from '../../../shared/servers/command-line';
import type { ServerDefinition } from '../../../shared/servers/definition';

export interface Pair {
  name: string;
  value: string;
}

export interface CommandDraft {
  command: string;
  args: string;
  variables: Pair[];
  cwd: string;
}

export interface UrlDraft {
  url: string;
  headers: Pair[];
  isSse: boolean;
  caFile: string;
  acceptSelfSigned: boolean;
  healthUrl: string;
}

/** A server as the form holds it. */
export type Draft = { name: string; autostart: boolean } & (CommandDraft | UrlDraft);

const toPairs = (map: Record<string, string>) =>
  Object.entries(map).map(([name, value]) => ({ name, value }));

function fromPairs(rows: Pair[], what: string): Record<string, string> {
  const pairs = rows
    .filter(({ name, value }) => name || value)
    .map(({ name, value }) => [name.trim(), value] as const);
  const map = Object.fromEntries(pairs);
  if (Object.keys(map).length < pairs.length)
    throw new DeckError('bad-server', `Two ${what} have the same name`);
  return map;
}

export function toDraft(server: ServerDefinition): Draft {
  const { name, autostart } = server;
  if ('url' in server) {
    const { url, headers, transport, caFile = '', acceptSelfSigned = false, healthUrl = '' } = server;
    return {
      name,
      autostart,
      url,
      headers: toPairs(headers),
      isSse: transport === 'sse',
      caFile,
      acceptSelfSigned,
      healthUrl,
    };
  }
  const { command, args, env, cwd = '' } = server;
  return { name, autostart, command, args: formatWords(args), variables: toPairs(env), cwd };
}

export function fromDraft(draft: Draft): ServerDefinition {
  const common = { name: draft.name.trim(), autostart: draft.autostart };
  if ('url' in draft) {
    return {
      ...common,
      url: draft.url.trim(),
      headers: fromPairs(draft.headers, 'headers'),
      transport: draft.isSse ? 'sse' : undefined,
      caFile: draft.caFile.trim() || undefined,
      acceptSelfSigned: draft.acceptSelfSigned || undefined,
      healthUrl: draft.healthUrl.trim() || undefined,
    };
  }
  return {
    ...common,
    command: draft.command.trim(),
    args: splitWords(draft.args),
    env: fromPairs(draft.variables, 'variables'),
    cwd: draft.cwd.trim() || undefined,
  };
}
