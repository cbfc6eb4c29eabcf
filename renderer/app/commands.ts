import { COMMANDS, type CommandId } from '../../shared/desktop/commands';
import { mayHaveAttached, previewDetachAll } from '../clients/actions';
import { dialogs } from '../servers/dialogs.svelte';
import { api, attempt } from './deck.svelte';
import { go, route } from './route.svelte';

/** The ids of the elements that commands work through. */
export const PALETTE_ID = 'palette';
export const FILE_PICKER_ID = 'file-picker';

async function detachAll() {
  const configs = await api.configs();
  if (!mayHaveAttached(configs)) throw new Error('No server is attached, so there is nothing to detach.');
  previewDetachAll(configs);
}

const ACTIONS: Partial<Record<CommandId, () => unknown>> = {
  'add-server': () => (dialogs.open = { kind: 'add' }),
  import: () => document.getElementById(FILE_PICKER_ID)?.click(),
  'detach-all': () => attempt(detachAll()),
  palette: () => document.getElementById(PALETTE_ID)?.focus(),
  back: () => route.canGoBack && history.back(),
  forward: () => history.forward(),
};

export function runCommand(id: CommandId): void {
  // What was typed into a dialog would be lost.
  if (document.querySelector('dialog:modal')) return;
  const place = COMMANDS.find((command) => command.id === id)?.route;
  if (place) go(...place);
  else ACTIONS[id]?.();
}
