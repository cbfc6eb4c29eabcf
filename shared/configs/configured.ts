import type { Scope } from '../clients/client';

/** A config entry as it is shown: without the tap, and masked. */
export interface ConfiguredServer {
  id: string;
  name: string;
  client: string;
  file: string;
  scope: Scope;
  project?: string;
  command?: string;
  args: string[];
  envNames: string[];
  /** For a project's entry, masked. A variable such as NODE_OPTIONS decides what runs as much as the command does. */
  env?: string[];
  cwd?: string;
  url?: string;
  /** For a URL, as `Name: value`, masked. They show which of the user's variables it would be sent. */
  headers?: string[];
  attached: boolean;
  /** We attached it, and something has since written it back without the tap. */
  overwritten: boolean;
  disabled: boolean;
  overriddenBy?: string;
  problem?: string;
  /** Equal for two entries that start the same thing in the same way. */
  fingerprint: string;
  /** It came with a project, and the user has not yet agreed to run it. */
  needsTrust: boolean;
}

export interface ConfigProblem {
  file: string;
  client: string;
  message: string;
}

export interface Configs {
  servers: ConfiguredServer[];
  problems: ConfigProblem[];
  /** Every file that was found, with servers or not. */
  files: string[];
  /** The project folders that the user added. */
  folders: string[];
}

export type Direction = 'attach' | 'detach';

export interface PlannedChange {
  name: string;
  client: string;
  /** The lines that change, masked. */
  before: string;
  after: string;
}

export interface AttachPlan {
  files: { file: string; changes: PlannedChange[] }[];
  /** `done`: it already is as asked. `snippet`: what the user can paste instead. */
  skipped: { name: string; client: string; file: string; reason: string; done?: true; snippet?: string }[];
  /** What each client needs before the edit takes effect. */
  notes: string[];
  /** Stands for the files as they were read. Applying is refused if they no longer match. */
  stamp: string;
}

/** A project's own file may be under version control, so "all" attaches it only when it is named. */
export function isInAll(direction: Direction, { scope, attached, overwritten }: ConfiguredServer): boolean {
  return direction === 'attach' ? scope !== 'project' : attached || overwritten;
}

type Status = { word: string; tone: 'failing' | 'warning' | 'accent' | 'dim' | 'plain' };

export function statusOf(
  server: Pick<
    ConfiguredServer,
    'problem' | 'overwritten' | 'overriddenBy' | 'disabled' | 'attached' | 'command'
  >,
): Status {
  if (server.problem) return { word: 'Invalid', tone: 'failing' };
  if (server.overwritten) return { word: 'Overwritten', tone: 'warning' };
  if (server.overriddenBy) return { word: 'Overridden', tone: 'dim' };
  if (server.disabled) return { word: 'Disabled', tone: 'dim' };
  if (server.attached) return { word: 'Attached', tone: 'accent' };
  return { word: server.command === undefined ? 'URL' : 'Configured', tone: 'plain' };
}
