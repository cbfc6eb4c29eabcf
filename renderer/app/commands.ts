import { COMMANDS, type CommandId } from '../../shared/desktop/commands';
import { go } from './route.svelte';

export function runCommand(id: CommandId): void {
  const route = COMMANDS.find((command) => command.id === id)?.route;
  if (route) go(...route);
}
