import type { ServerId } from '../../../shared/servers/identity';
import type { InstanceStatus } from '../../../shared/session/lifecycle';
import type { SettingsFile } from './settings-file';

export type Variables = Record<string, string>;

/** What the user has added to a server's environment from MCP Deck, such as DEBUG. */
export class ExtraVariables {
  env: Variables = {};
  status: InstanceStatus['extraVariables'];
  #forNextRestart?: Variables;

  constructor(
    readonly settings: SettingsFile,
    readonly serverId: ServerId,
  ) {}

  giveOnce(variables: Variables | undefined): void {
    this.#forNextRestart = variables;
  }

  /** Before a start or restart. What was given once is gone at the one after. */
  renew(): void {
    const once = this.#forNextRestart;
    this.#forNextRestart = undefined;
    const stored = this.settings.forServer('variables', this.serverId);
    const entries = Object.entries({ ...stored, ...once }).map(
      ([key, value]) => [key, String(value)] as const,
    );
    this.env = Object.fromEntries(entries);
    this.status =
      entries.length > 0 ? { names: entries.map(([key]) => key), isOnce: Boolean(once) } : undefined;
  }
}
