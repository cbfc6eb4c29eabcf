import { homedir } from 'node:os';
import type { Discovery, DiscoveryOptions } from '../discovery/discovery';
import { loginEnvironment, withPathOf } from '../os/environment';
import { Thread } from '../os/threads';
import { Settings, type OpenStore } from '../settings/settings';
import type { TransferJobs } from '../transfer/jobs';
import type { Context } from './context';
import type { Library } from './library-worker';

/** For a process that relays traffic: recordings, surveys and transfers are left to workers. */
export function workerContext(
  options: DiscoveryOptions,
  shell: Promise<NodeJS.ProcessEnv>,
  openStore?: OpenStore,
) {
  const { paths, machine } = options;
  const settings = new Settings(paths, openStore);
  const library = new Thread<Library>('library-worker.cjs', paths);
  const discovery = new Thread<Discovery>('discovery-worker.cjs', options);
  const transfers = new Thread<TransferJobs>('transfer-worker.cjs', options);
  const environment = shell.then(withPathOf);
  const context: Context = {
    paths,
    machine,
    folder: homedir(),
    projects: [],
    namedFiles: [],
    environment: () => environment,
    shellEnvironment: loginEnvironment,
    settings: () => Promise.resolve(settings),
    discovery: discovery.api,
    sessions: library.api,
    sides: library.api,
  };
  async function close(): Promise<void> {
    // An import that is under way has files to remove.
    if (transfers.isRunning) await transfers.api.cancelAll();
    await Promise.all([library.close(), discovery.close(), transfers.close()]);
  }
  return { context, settings, library: library.api, transfers: transfers.api, close };
}
