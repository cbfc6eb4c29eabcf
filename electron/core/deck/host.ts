import { createBirpc } from 'birpc';
import {
  CALL_ARGUMENTS,
  type CallName,
  type DeckApi,
  type DeckState,
  type InstanceView,
  type RendererEvents,
} from '../../../shared/api';
import { DeckError } from '../../../shared/errors';
import { hasChanges, Packer } from '../../../shared/packing';
import { callee, overChannel, type Callee, type Channel } from '../../../shared/rpc';
import { validated } from '../../../shared/servers/definition';
import { thisMachine } from '../configs/locations';
import { startDemo, type Demo } from '../demo/demo';
import { cliWords } from '../install/whereabouts';
import { loginEnvironment } from '../instances/environment';
import { dataPaths } from '../paths';
import type { OpenStore } from '../settings/settings';
import { coalesced } from '../timing';
import { Deck, type DeckOptions } from './deck';

function checkArguments(name: string, args: unknown[]): unknown[] {
  if (!Object.hasOwn(CALL_ARGUMENTS, name)) throw new DeckError('bad-call', `There is no call named ${name}`);
  return validated<unknown[]>(CALL_ARGUMENTS[name as CallName], args, 'bad-call');
}

/** What a renderer has been sent. */
class Published {
  readonly instances = new Packer<InstanceView>();
  rest = '';
}

/** Serves the Deck API to any number of renderers, from the user's deck or the demo. */
export class DeckHost {
  readonly #options: Omit<DeckOptions, 'paths' | 'machine'>;
  readonly #renderers = new Map<RendererEvents, Published>();
  #deck?: Deck;
  #demo?: Demo;
  #wantsDemo: boolean;
  #closed = false;

  constructor({
    openStore,
    demo,
    runtime = process.execPath,
  }: {
    openStore: OpenStore;
    demo: boolean;
    runtime?: string;
  }) {
    this.#options = {
      openStore,
      runtime,
      shell: loginEnvironment(),
      onChange: () => this.#publish(),
    };
    this.#wantsDemo = demo;
    // A failure shows when the window first asks for the state.
    this.#settle().catch(() => {});
  }

  /** Returns what disconnects the renderer. */
  serve(channel: Channel): () => void {
    const own: Pick<DeckApi, 'state' | 'setDemo'> = {
      state: async () => {
        await this.#settle();
        // A page that was reloaded has none of what was sent before.
        if (this.#renderers.has(renderer)) this.#renderers.set(renderer, new Published());
        return this.#state();
      },
      setDemo: (wanted) => {
        this.#wantsDemo = wanted;
        return this.#settle();
      },
    };
    const call: Callee['call'] = (name, args) =>
      callee({ ...this.#shown?.api, ...own }, checkArguments).call(name, args);
    const renderer = createBirpc<RendererEvents, Callee>(
      { call },
      { ...overChannel(channel), eventNames: ['stateChanged', 'command'] },
    );
    this.#renderers.set(renderer, new Published());
    return () => this.#renderers.delete(renderer);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#renderers.clear();
    await this.#settle();
  }

  get #shown(): Deck | undefined {
    return this.#demo?.deck ?? this.#deck;
  }

  /** Opens and closes decks until they are as wanted. The user's own keeps running behind the demo. */
  readonly #settle = coalesced(async () => {
    const [demo, deck] = [this.#demo, this.#deck];
    if (this.#closed || !this.#wantsDemo) this.#demo = undefined;
    if (this.#closed) this.#deck = undefined;
    else if (this.#wantsDemo) this.#demo ??= await startDemo(this.#options);
    else this.#deck ??= new Deck({ ...this.#options, paths: dataPaths(), machine: thisMachine() });
    await this.#shown?.ready;
    this.#publish();
    await Promise.all([this.#demo ? undefined : demo?.close(), this.#deck ? undefined : deck?.close()]);
  });

  #state(): DeckState {
    if (!this.#shown) throw new DeckError('closed', 'MCP Deck is closing');
    const cli = cliWords(this.#options.runtime);
    return { ...this.#shown.snapshot, demo: this.#demo !== undefined, cli };
  }

  #publish(): void {
    if (!this.#shown) return;
    const { instances, ...state } = this.#state();
    const rest = JSON.stringify([state, instances.map(({ key }) => key)]);
    for (const [renderer, published] of this.#renderers) {
      const packed = published.instances.pack(instances.map((view) => [view.key, view]));
      if (rest !== published.rest || hasChanges(packed)) renderer.stateChanged(state, packed);
      published.rest = rest;
    }
  }
}
