import { DECK_CLIENT } from '../../shared/clients/identity';
import { DeckError } from '../../shared/common/errors';
import type { ConfigEntry } from '../../shared/configs/entries';
import { formatCommandLine } from '../../shared/servers/command-line';
import type { ServerDefinition } from '../../shared/servers/definition';
import { fingerprintOf, needsTrust, presentEntry } from '../core/discovery/configs/present';
import { resolveEntry } from '../core/discovery/configs/resolve';
import type { Discovery } from '../core/discovery/discovery';
import { inheritedEnvironment } from '../core/os/environment';
import { commandSpecOf } from '../core/run/own-spec';
import type { ServerSpec } from '../core/run/spec';
import type { Options } from './command';
import { currentProjects, openDiscovery } from './discovery';

/** What each client would use here: this project's entries before the user's, and other projects' only failing both. */
function inEffect(entries: ConfigEntry[]): ConfigEntry[] {
  const here = currentProjects();
  const usable = entries.filter(({ overriddenBy }) => !overriddenBy);
  const ofProject = usable.filter(({ project }) => project !== undefined && here.includes(project));
  const general = usable.filter(
    ({ project, client }) => project === undefined && !ofProject.some((entry) => entry.client === client),
  );
  return ofProject.length + general.length > 0 ? [...ofProject, ...general] : usable;
}

export type Named = { own: ServerDefinition } | { entry: ConfigEntry; discovery: Discovery };

export async function specOfNamed(name: string, options: Options): Promise<ServerSpec> {
  const [named, env] = [await findNamed(name, options), inheritedEnvironment()];
  return 'own' in named
    ? commandSpecOf(named.own, env)
    : resolveEntry(named.entry, { ...named.discovery.options.machine, env }, options.env, process.cwd());
}

/** The server of this name, be it the user's own or from a client's config, if it may be run. */
export async function findNamed(name: string, options: Options): Promise<Named> {
  const { discovery, settings } = await openDiscovery(options, true);
  const { named = [] } = discovery.options;
  const scan = discovery.scan();
  const isWanted = (client: string) => options.client === undefined || options.client === client;
  const namesakes = scan.entries.filter((entry) => entry.name === name && isWanted(entry.client));
  const inNamedFile = namesakes.filter(({ file }) => named.includes(file));
  const entries = inNamedFile.length > 0 ? inNamedFile : inEffect(namesakes);
  const own =
    inNamedFile.length === 0 && isWanted(DECK_CLIENT)
      ? settings?.servers.find((server) => server.name === name)
      : undefined;

  const fingerprints = new Set([...entries, ...(own ? [{ ...own, cwd: undefined }] : [])].map(fingerprintOf));
  if (fingerprints.size > 1) {
    const places = [
      ...(own ? [DECK_CLIENT] : []),
      ...entries.map(({ client, file }) => `${client} (${file})`),
    ];
    throw new DeckError(
      'ambiguous',
      `${name} is defined differently in ${places.join(', ')}. Pick one with --client or --config`,
    );
  }
  if (own) return { own };

  const entry = entries.find(
    (candidate) => named.includes(candidate.file) || !needsTrust(candidate, settings?.trusted ?? []),
  );
  if (entry) return { entry, discovery };
  if (entries[0]) {
    const {
      file,
      command,
      args,
      url,
      headers = [],
      env: variables = [],
    } = presentEntry(entries[0], [], new Set());
    const does =
      command === undefined
        ? `connect to: ${[url, ...headers].join(', ')}`
        : `run: ${[...variables, formatCommandLine({ command, args })].join(' ')}`;
    const advice = `To run it, add --config ${file}, or launch it once in the app`;
    throw new DeckError('not-trusted', `${name} comes from a project's file and would ${does}\n${advice}`);
  }
  const unread = scan.problems.map(({ file, message }) => `\nCannot read ${file}: ${message}`).join('');
  throw new DeckError(
    'not-found',
    `There is no server named ${name}${options.client ? ` for ${options.client}` : ''}. See mcpdeck servers${unread}`,
  );
}
