import { specAsClient } from '../../electron/core/doctor/as-client';
import { CLIENTS } from '../../shared/clients/registry';
import { entriesIn } from '../../shared/configs/entries';

export const SHELL = { HOME: '/home/u', PATH: '/nvm:/usr/bin', REGION: 'eu', API_KEY: 'k' };

export function start(id, raw = {}, { platform = 'darwin', env = SHELL, ...more } = {}) {
  const source = {
    client: CLIENTS.find((client) => client.id === id),
    place: { scope: 'user', root: [] },
    file: '/c',
  };
  const [entry] = entriesIn(source, { s: { command: 'node', ...raw } });
  return specAsClient({
    client: id,
    entry,
    shell: { platform, home: '/home/u', env },
    folder: '/project',
    ...more,
  });
}
