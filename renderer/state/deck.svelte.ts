import { createBirpc } from 'birpc';
import { tellApart } from '../../shared/servers/tell-apart';
import type { DeckApi, DeckState, RendererEvents } from '../../shared/api';
import type { InstanceView } from '../../shared/health/instance-view';
import { MAX_PAGE_ERROR_LENGTH } from '../../shared/desktop/api';
import type { CommandId } from '../../shared/desktop/commands';
import { messageOf } from '../../shared/common/errors';
import { Unpacker } from '../../shared/common/packing';
import { caller, overChannel, type Callee } from '../../shared/common/rpc';
import { openChannel } from './channel';

class DeckStore {
  state = $state.raw<DeckState>();
  /** Why there is no deck to show. */
  failure = $state<string>();
  /** The last action that failed. */
  error = $state<string>();
  /** The time, for ages that count up. */
  now = $state(Date.now());
  /** What tells each server on the overview from another of its name. */
  readonly namesakes = $derived(tellApart(this.state?.instances.map(({ serverId }) => serverId) ?? []));
}

export const deck = new DeckStore();

const channel = openChannel(() => {
  deck.failure =
    'This page is not connected. Open the address that mcpdeck open --web printed; it changes at each start.';
});

const unpacker = new Unpacker<InstanceView>();

let onCommand: (id: CommandId) => void = () => {};

/** Registers what runs a command from a native menu. Commands are in a higher layer than this file. */
export function handleCommands(run: typeof onCommand): void {
  onCommand = run;
}

export const api = caller<DeckApi>(
  createBirpc<Callee, RendererEvents>(
    {
      stateChanged(state, packed) {
        const instances = [...unpacker.unpack(packed).values()];
        if (instances.length === packed.length) deck.state = { ...state, instances };
      },
      command: (id) => onCommand(id),
    },
    overChannel(channel),
  ),
);

/** Adds an error that the user is not shown to the app's error log. */
export function logError(doing: string, error: unknown): void {
  const stack = (error instanceof Error && error.stack) || '';
  // Only Chromium's stacks begin with the message.
  const text = stack.includes(messageOf(error)) ? stack : `${String(error)}\n${stack}`.trim();
  // Left unhandled, this call's own failure would come back here.
  api.logPageError(doing, text.slice(0, MAX_PAGE_ERROR_LENGTH)).catch(console.error);
}

// An event with no error is only a notice, such as ResizeObserver's.
addEventListener('error', ({ error }) => {
  if (error) logError('Uncaught exception', error);
});
addEventListener('unhandledrejection', ({ reason }) => logError('Unhandled rejection', reason));

api.state().then(
  (state) => (deck.state = state),
  (error) => (deck.failure = messageOf(error)),
);
// Charts and pending calls follow the clock, and need not while nobody can see them.
const tick = () => document.hidden || (deck.now = Date.now());
setInterval(tick, 1000);
document.addEventListener('visibilitychange', tick);

/** For something that the user asked for: a failure is shown, not thrown. */
export async function attempt(action: Promise<unknown>): Promise<void> {
  deck.error = undefined;
  await action.catch((error) => (deck.error = messageOf(error)));
}
