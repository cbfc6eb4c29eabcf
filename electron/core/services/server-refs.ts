import { UNKNOWN_CLIENT } from '../../../shared/clients/identity';
import { DeckError } from '../../../shared/common/errors';
import type { ConfiguredServer } from '../../../shared/configs/configured';
import type { InstanceView } from '../../../shared/health/instance-view';
import type { SessionSummary } from '../../../shared/health/session-summary';
import { MASK } from '../../../shared/masking/names';
import type { ServerDefinition } from '../../../shared/servers/definition';
import type { ServerRef } from '../../../shared/servers/reference';
import type { Launch } from '../../../shared/session/journal';
import type { LibraryApi } from './library';
import type { MachineWatch } from './machine-watch';
import type { OwnServers } from './own-servers';

/** What a copy of a server can be started from. `launch`: no config has it, so only how it was seen to run. */
export type Definition =
  { own: ServerDefinition } | { entry: ConfiguredServer } | { launch: Launch } | { problem: string };

export interface Referred {
  name: string;
  client: string;
  definition: Definition;
  view?: InstanceView;
  session?: SessionSummary;
}

/** Finds what stands behind a server on a screen. */
export class ServerRefs {
  constructor(
    readonly views: () => InstanceView[],
    readonly own: OwnServers,
    readonly machine: MachineWatch,
    readonly library: Pick<LibraryApi, 'report'>,
  ) {}

  async find(ref: ServerRef): Promise<Referred> {
    const { servers } = await this.machine.api.configs();
    if ('configured' in ref) {
      const entry = servers.find(({ id }) => id === ref.configured);
      if (!entry) throw new DeckError('not-found', "That server is no longer in its client's config");
      return { name: entry.name, client: entry.client, definition: { entry } };
    }
    const view = this.views().find(({ key, id }) => key === ref.instance || id === ref.instance);
    const session = view && !view.session ? undefined : await this.library.report(view?.id ?? ref.instance);
    const { name = '', control, client } = view ?? session ?? {};
    const launch = session?.launch ?? view?.observed?.launch;
    const found = { name, client: client?.id ?? UNKNOWN_CLIENT, view, session };
    if (session?.imported)
      return { ...found, definition: { problem: 'It was imported, so no copy is started from it.' } };

    const entryId = view?.observed?.entry?.id ?? this.own.keyOf(view?.id);
    const namesakes = servers.filter(
      (server) =>
        control === 'attached' &&
        server.name === name &&
        server.attached &&
        !server.overriddenBy &&
        [server.client, UNKNOWN_CLIENT].includes(found.client),
    );
    const entry =
      servers.find(({ id }) => id === entryId) ??
      namesakes.find(({ project }) => project === launch?.cwd) ??
      namesakes.find(({ project }) => !project);
    if (entry)
      return {
        ...found,
        client: control === 'launched' ? found.client : entry.client,
        definition: { entry },
      };
    const own = control === 'launched' && this.own.value.servers.find((server) => server.name === name);
    return { ...found, definition: own ? { own } : asSeen(launch) };
  }
}

function asSeen(launch: Launch | undefined): Definition {
  if (!launch) return { problem: 'Its command is not known, so no copy can be started.' };
  return [launch.command, ...launch.args].some((word) => word.includes(MASK))
    ? { problem: 'It is in no config and its command has a masked secret, so no copy can be started.' }
    : { launch };
}
