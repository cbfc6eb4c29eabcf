import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Masker } from '../../../shared/masking/masker';
import type { ServerDefinition } from '../../../shared/servers/definition';
import type { Endpoint } from '../../../shared/session/http';
import type { Launch } from '../../../shared/session/journal';
import { serverIdFor } from '../identity/server-id';
import { expandHome } from '../os/paths';
import { endpointOf, isUrlSpec, type ServerSpec } from './spec';

const fromHome = (path: string) => resolve(homedir(), expandHome(path));

/** One of the user's own servers, with only its own variables. It runs the same wherever we were started. */
export function specOfOwn(server: ServerDefinition): ServerSpec {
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
    env: server.env,
    cwd: fromHome(server.cwd ?? ''),
  };
}

export const serverIdOfOwn = (server: ServerDefinition) => serverIdFor(server.name, specOfOwn(server));

export function maskedLaunchOf(spec: ServerSpec): Launch | Endpoint {
  if (isUrlSpec(spec)) return endpointOf(spec);
  const { command, args, env, cwd = '' } = spec;
  const masker = new Masker();
  masker.learn(env, args);
  return { command, args: masker.args(args), cwd, envNames: Object.keys(env) };
}
