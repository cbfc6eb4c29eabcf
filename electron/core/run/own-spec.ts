import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { ServerDefinition } from '../../../shared/servers/definition';
import { expandHome } from '../os/paths';
import { reachOf } from './reach';
import type { ServerSpec } from './spec';

const fromHome = (path: string) => resolve(homedir(), expandHome(path));

/** One of the user's own servers, with only its own variables. It runs the same wherever we were started. */
export function specOfOwn(server: ServerDefinition): ServerSpec {
  if ('url' in server) {
    const { url, headers, transport, acceptSelfSigned, healthUrl } = server;
    const caFile = server.caFile ? fromHome(server.caFile) : undefined;
    return { kind: 'url', url, headers, transport, acceptSelfSigned, healthUrl, caFile };
  }
  return {
    kind: 'command',
    command: expandHome(server.command),
    args: server.args.map(expandHome),
    env: server.env,
    cwd: fromHome(server.cwd ?? ''),
  };
}

export const serverIdOfOwn = (server: ServerDefinition) => reachOf(specOfOwn(server)).serverId(server.name);
