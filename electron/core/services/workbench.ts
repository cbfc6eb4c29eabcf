import { homedir } from 'node:os';
import type { DeckApi, DeckState } from '../../../shared/api';
import { DeckError } from '../../../shared/common/errors';
import { asArray, asObject, asString, isSameJson, valueAt } from '../../../shared/common/json';
import { ownKey } from '../../../shared/servers/name';
import type { ServerRef } from '../../../shared/servers/reference';
import type { SavedCall, WORKBENCH_ARGUMENTS, WorkbenchState } from '../../../shared/workbench/api';
import type { Persona } from '../../../shared/workbench/persona';
import type { Connection } from '../connection/connection';
import type { InstanceHandle } from '../control/client';
import type { LaunchedInstance } from '../instances/launched';
import type { Remote } from '../os/threads';
import { commandSpecOf } from '../run/own-spec';
import { Exchanges } from '../workbench/exchanges';
import type { LibraryApi } from './library';
import type { Referred, ServerRefs } from './server-refs';

const COMPLETION_MS = 5000;
const COMPLETIONS_SHOWN = 100;

function targetOf({ name, definition }: Referred): string[] {
  if ('entry' in definition) return [name, '--client', definition.entry.client];
  if (!('launch' in definition)) return [name];
  const { command, args, cwd } = definition.launch;
  return [...(cwd ? ['--cwd', cwd] : []), '--', command, ...args];
}

/** The workbench's side of the Deck API. It speaks only on connections of our own. */
export class Workbench {
  readonly api: Pick<DeckApi, keyof typeof WORKBENCH_ARGUMENTS>;
  readonly #exchanges: Exchanges;

  constructor(
    readonly refs: ServerRefs,
    library: Remote<LibraryApi>,
    instanceOf: (session: string) => InstanceHandle,
    readonly onChange: () => Promise<void>,
  ) {
    const { own } = refs;
    const { settings } = own;
    this.#exchanges = new Exchanges(() => void onChange());
    const connected = async (ref: ServerRef) => {
      const instance = await this.#open(await refs.find(ref));
      return [instance.subscriptions, await this.#connection(instance)] as const;
    };
    this.api = {
      bench: async (ref) => this.#bench(await refs.find(ref)),
      openBench: async (ref, { fingerprint }) => {
        await this.#connection(await this.#open(await refs.find(ref), fingerprint)).finally(onChange);
      },
      send: async (ref, ask, { fingerprint, ...options }) => {
        const found = await refs.find(ref);
        return this.#exchanges.send({ ...options, ask, server: found.name }, async (signal) =>
          this.#connection(await this.#open(found, fingerprint), signal),
        );
      },
      cancelCall: (id) => Promise.resolve(this.#exchanges.cancel(id)),
      answerText: (...args) => Promise.resolve(this.#exchanges.text(...args)),
      pastCalls: async (name) => {
        await Promise.all(own.instances.map((instance) => instance.flush()));
        return library.pastCalls(name);
      },
      validate: library.validate,
      complete: async (ref, params) => {
        const connection = this.#instance(await refs.find(ref))?.connection;
        // Before 2025-03-26 there was no capability to declare, and an error costs nothing.
        const result = await connection
          ?.request('completion/complete', params, COMPLETION_MS)
          .catch(() => undefined);
        return asArray(asObject(result?.completion).values)
          .slice(0, COMPLETIONS_SHOWN)
          .flatMap((value) => asString(value) ?? []);
      },
      subscribe: async (ref, uri, isWanted) => {
        const [subscriptions, connection] = await connected(ref);
        await subscriptions.set(connection, uri, isWanted);
      },
      setLogLevel: async (ref, level) => {
        const [subscriptions, connection] = await connected(ref);
        await subscriptions.setLogLevel(connection, level);
      },
      answerQuestion: (id, json) => Promise.resolve(own.questions.answer(id, json)).then(onChange),
      setPersona: (name, persona) => this.#setPersona(name, persona),
      saveCall: async (name, label, ask) => {
        await settings.setFor('calls', name, (saved: SavedCall[] = []) => {
          const [at, call] = [
            saved.findIndex((other) => other.label === label),
            ask ? [{ label, ...ask }] : [],
          ];
          return at === -1 ? [...saved, ...call] : saved.toSpliced(at, 1, ...call);
        });
        await onChange();
      },
      extraVariables: (name) =>
        Promise.resolve(asObject(valueAt(settings.read().variables, [name])) as Record<string, string>),
      setExtraVariables: async (session, variables, duration) => {
        const instance = instanceOf(session);
        const isOnce = duration === 'once' && Object.keys(variables).length > 0;
        await settings.setFor('variables', instance.status.name, () => (isOnce ? {} : variables));
        await instance.restart(isOnce ? variables : undefined).finally(onChange);
      },
    };
  }

  get state(): DeckState['workbench'] {
    const { own } = this.refs;
    return { calls: this.#exchanges.running, questions: own.questions.all, stamp: own.changes };
  }

  /** The key under which the launched instance of a server is kept, be it the one on screen or a copy. */
  #keyOf({ name, definition, view }: Referred): string {
    const onScreen = this.refs.own.keyOf(view?.id);
    if (onScreen !== undefined) return onScreen;
    if ('own' in definition) return ownKey(name);
    return 'entry' in definition ? definition.entry.id : `copy ${JSON.stringify(definition)}`;
  }

  #instance(found: Referred): LaunchedInstance | undefined {
    return this.refs.own.running(this.#keyOf(found));
  }

  #bench(found: Referred): WorkbenchState {
    const { name, definition, view } = found;
    const { own } = this.refs;
    const instance = this.#instance(found);
    const session = instance?.status.session;
    const { era, capabilities = {} } = instance?.connection?.client ?? {};
    own.reload();
    return {
      server: name,
      isCopy: session === undefined ? !view?.own : session !== view?.id && !view?.own,
      instance: session ? { session, key: 'own' in definition ? ownKey(name) : session } : undefined,
      problem: !instance && 'problem' in definition ? definition.problem : undefined,
      entry: 'entry' in definition ? definition.entry : undefined,
      connection: instance && era && { era, capabilities, run: instance.run },
      subscriptions: instance?.subscriptions.resources ?? [],
      logLevel: instance?.subscriptions.logLevel,
      persona: own.personaOf(name),
      saved: asArray(valueAt(own.value.calls, [name])) as SavedCall[],
      target: targetOf(found),
    };
  }

  async #open(found: Referred, fingerprint?: string): Promise<LaunchedInstance> {
    const { name, definition } = found;
    const { own, machine } = this.refs;
    if (!this.#instance(found)) {
      if ('problem' in definition) throw new DeckError('no-command', definition.problem);
      if ('own' in definition) await own.start(name);
      else if ('entry' in definition) await machine.launch(definition.entry.id, fingerprint);
      else {
        const { command, args, cwd } = definition.launch;
        const spec = commandSpecOf(
          { name, command, args, cwd: cwd || homedir(), env: {}, autostart: false },
          await own.environment,
        );
        own.launch(this.#keyOf(found), { name, spec, currentSpec: () => spec });
      }
    }
    const instance = this.#instance(found);
    if (!instance) throw new DeckError('closed', 'MCP Deck is closing');
    return instance;
  }

  async #connection(instance: LaunchedInstance, signal?: AbortSignal): Promise<Connection> {
    const connection = await instance.connected(signal);
    if (connection) return connection;
    await instance.flush();
    await this.onChange();
    const { health } = this.refs.views().find(({ id }) => id === instance.status.session) ?? {};
    const why = health ? [health.reason, health.advice].filter(Boolean).join('. ') : 'It has stopped';
    throw new DeckError('not-running', `${instance.status.name} is not connected: ${why}`);
  }

  async #setPersona(name: string, persona: Persona): Promise<void> {
    const { own } = this.refs;
    const isSameClient = isSameJson({ ...own.personaOf(name), rootList: [] }, { ...persona, rootList: [] });
    await own.settings.setFor('personas', name, () => persona);
    own.reload();
    await Promise.all(
      own.instances
        .filter(({ status }) => status.name === name)
        // Should it fail to connect, its health says why; the choice itself has been saved.
        .map(async (instance) =>
          (isSameClient ? instance.connection?.client.announceRoots?.() : instance.reconnect())?.catch(
            () => {},
          ),
        ),
    );
    await this.onChange();
  }
}
