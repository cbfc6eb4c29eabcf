import type { ConfigEntry } from '../../../shared/configs/entries';
import { httpSecrets } from '../../../shared/masking/http';
import type { Masker } from '../../../shared/masking/masker';
import type { ServerDefinition } from '../../../shared/servers/definition';
import { maskerFor } from '../discovery/configs/present';

/** Knows the secrets in the clients' configs and in the user's own servers. */
export function maskerOfUser(entries: ConfigEntry[], own: ServerDefinition[]): Masker {
  const masker = maskerFor(entries);
  for (const server of own) {
    if ('url' in server) masker.learnValues(httpSecrets(server));
    else masker.learn(server.env, server.args);
  }
  return masker;
}
