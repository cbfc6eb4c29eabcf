import { clientById, DECK_CLIENT } from '../../../shared/clients/identity';
import { statusOf, type ConfiguredServer } from '../../../shared/configs/configured';
import { truncate } from '../../../shared/format';
import { formatCommandLine } from '../../../shared/servers/command-line';
import { maskedLaunchOf } from '../../core/instances/command-spec';
import { settingsFile } from '../../core/paths';
import { CLIENT_OPTION, CONFIG_OPTION, JSON_OPTION, type CliCommand } from '../command';
import { openDiscovery } from '../discovery';
import { print, printError, printJson, printTable } from '../output';

type Listed = Omit<ConfiguredServer, 'id' | 'fingerprint' | 'needsTrust'>;

function asJson({
  name,
  client,
  file,
  command,
  args,
  url,
  attached,
  scope,
  project,
  envNames,
  disabled,
  overwritten,
  overriddenBy,
  problem,
}: Listed) {
  const optional = Object.entries({ command, url, project, overriddenBy, problem }).map(
    ([key, value]) => [key, value ?? null] as const,
  );
  return {
    name,
    client,
    file,
    ...Object.fromEntries(optional),
    args,
    attached,
    scope,
    envNames,
    disabled,
    overwritten,
  };
}

export const servers: CliCommand = {
  summary: "List the servers in every client's config, and your own",
  description:
    "List the servers in every client's config, and your own, without the tap and with secrets masked. Nothing is started.",
  options: [CLIENT_OPTION, CONFIG_OPTION, JSON_OPTION],
  examples: ['servers', 'servers --client cursor --json'],
  async run({ options }) {
    const { discovery, settings } = await openDiscovery(options);
    await discovery.findClients();
    const configs = discovery.configs();
    const own = (settings?.servers ?? []).map((server): Listed => {
      const flags = { attached: false, disabled: false, overwritten: false };
      return {
        name: server.name,
        client: DECK_CLIENT,
        file: settingsFile(discovery.options.paths),
        scope: 'user',
        args: [],
        envNames: [],
        ...maskedLaunchOf(server),
        ...flags,
      };
    });
    const listed = [...configs.servers, ...own].filter(
      ({ client }) => options.client === undefined || options.client === client,
    );
    for (const { file, message } of configs.problems) printError(`warning: Cannot read ${file}: ${message}`);

    if (options.json) return printJson(listed.map(asJson));
    if (listed.length === 0)
      return print(
        'No client on this machine has a server configured. Name a file with --config, or use mcpdeck add.',
      );
    printTable(
      listed.map((server) => {
        const { name, client, scope, project, command, args, url } = server;
        const { word, tone } = statusOf(server);
        const runs =
          command === undefined ? (url ?? server.problem ?? '') : formatCommandLine({ command, args });
        return [
          name,
          clientById(client).label,
          project ?? scope,
          { text: word, style: tone === 'warning' || tone === 'failing' ? 'yellow' : undefined },
          truncate(runs, 80),
        ];
      }),
      ['SERVER', 'CLIENT', 'SCOPE', 'STATUS', 'RUNS'],
    );
  },
};
