import { groupBy } from '../../../shared/common/group-by';
import type { ConfiguredServer } from '../../../shared/configs/configured';

export interface MatrixRow {
  name: string;
  servers: ConfiguredServer[];
  /** What its definitions disagree on. */
  differences: string[];
}

const ASPECTS: Record<string, (server: ConfiguredServer) => unknown> = {
  command: ({ command, url }) => command ?? url,
  arguments: ({ args }) => args,
  'working directory': ({ cwd }) => cwd,
  'variable names': ({ envNames }) => envNames.toSorted(),
};

function differencesAmong(servers: ConfiguredServer[]): string[] {
  const varies = (of: (server: ConfiguredServer) => unknown) =>
    new Set(servers.map((server) => JSON.stringify(of(server)))).size > 1;
  const visible = Object.entries(ASPECTS).flatMap(([aspect, of]) => (varies(of) ? aspect : []));
  return visible.length === 0 && varies(({ fingerprint }) => fingerprint)
    ? ["a variable's value or a masked argument"]
    : visible;
}

export function matrixOf(servers: ConfiguredServer[]): MatrixRow[] {
  return Array.from(
    groupBy(servers, ({ name }) => name),
    ([name, namesakes]) => ({
      name,
      servers: namesakes,
      differences: differencesAmong(namesakes),
    }),
  ).sort((a, b) => a.name.localeCompare(b.name));
}
