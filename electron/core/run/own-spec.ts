import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Masker } from '../../../shared/masking/masker';
import type { CommandDefinition, ServerDefinition } from '../../../shared/servers/definition';
import type { Endpoint } from '../../../shared/session/http';
import type { Launch } from '../../../shared/session/journal';
import { expandHome } from '../os/paths';
import type { CommandSpec } from './spawn-failure';
import { endpointOf, isUrlSpec, type ServerSpec } from './spec';

const fromHome = (path: string) => resolve(homedir(), expandHome(path));

/** How to start or reach one of the user's own servers. It runs the same wherever the app or CLI was started. */
export function commandSpecOf(server: CommandDefinition, inherited: NodeJS.ProcessEnv): CommandSpec;
export function commandSpecOf(server: ServerDefinition, inherited: NodeJS.ProcessEnv): ServerSpec;
export function commandSpecOf(server: ServerDefinition, inherited: NodeJS.ProcessEnv): ServerSpec {
  if ('url' in server) {
    const { url, headers, transport, caFile, acceptSelfSigned, healthUrl } = server;
    return {
      url,
      headers,
      transport,
      acceptSelfSigned,
      healthUrl,
      caFile: caFile ? fromHome(caFile) : undefined,
    };
  }
  return {
    command: expandHome(server.command),
    args: server.args.map(expandHome),
    env: { ...inherited, ...server.env },
    cwd: fromHome(server.cwd ?? ''),
  };
}

export function maskedLaunchOf(server: ServerDefinition): Launch | Endpoint {
  const spec = commandSpecOf(server, {});
  if (isUrlSpec(spec)) return endpointOf(spec);
  const { command, args, env, cwd = '' } = spec;
  const masker = new Masker();
  masker.learn(env, args);
  return { command, args: masker.args(args), cwd, envNames: Object.keys(env) };
}
