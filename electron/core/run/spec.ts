import { DeckError } from '../../../shared/common/errors';
import { httpSecrets, maskUrl } from '../../../shared/masking/http';
import type { Endpoint } from '../../../shared/session/http';
import type { CommandSpec } from './spawn-failure';

export interface UrlSpec {
  url: string;
  headers: Record<string, string>;
  /** Unset, Streamable HTTP is tried first. */
  transport?: 'sse';
  caFile?: string;
  acceptSelfSigned?: boolean;
  healthUrl?: string;
  /** Secret variables that were expanded into the rest, where no name gives them away. */
  secrets?: string[];
}

export type ServerSpec = CommandSpec | UrlSpec;

export const isUrlSpec = (spec: ServerSpec): spec is UrlSpec => 'url' in spec;

/** For what can be done only to a process. */
export function commandOnly(spec: ServerSpec): CommandSpec {
  if (isUrlSpec(spec))
    throw new DeckError('not-stdio', 'That needs a server with a command, and this one has a URL');
  return spec;
}

/** What `Masker.learn` and `Recorder.learnSecrets` take. */
type Secrets = [env: NodeJS.ProcessEnv, args: string[]];

function asSecrets(values: string[]): Secrets {
  return [Object.fromEntries(values.map((value, at) => [`PASSWORD_${at}`, value])), []];
}

export function secretsOf(spec: ServerSpec): Secrets {
  return isUrlSpec(spec) ? asSecrets([...httpSecrets(spec), ...(spec.secrets ?? [])]) : [spec.env, spec.args];
}

export function endpointOf({
  url,
  headers,
  transport,
  caFile,
  acceptSelfSigned,
  healthUrl,
}: UrlSpec): Endpoint {
  return {
    ...{ transport, caFile, acceptSelfSigned },
    url: maskUrl(url),
    headerNames: Object.keys(headers),
    healthUrl: healthUrl && maskUrl(healthUrl),
  };
}
