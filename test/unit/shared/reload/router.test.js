import fc from 'fast-check';
import { expect, test } from 'vitest';
import { envelopeOf } from '../../../../shared/protocol/envelope';
import { messagesIn } from '../../../../shared/protocol/messages';
import { Conversation } from '../../../../shared/reload/conversation';
import { causeIn, conflictIn, locationIn } from '../../../../shared/reload/failure';
import { PossibleWrites } from '../../../../shared/reload/possible-writes';
import { Router } from '../../../../shared/reload/router';

/** A client and its runs, with the router between them. Messages to a run wait until the model lets it read them. */
class World {
  runs = new Map();
  /** The client's calls by id: `tag` is unique even where an id is used again. */
  open = new Map();
  asks = new Map();
  executions = new Map();
  cancelsOwed = new Map();
  tags = 0;
  serving = 1;

  constructor(reusesIds) {
    this.reusesIds = reusesIds;
    const conversation = Object.assign(new Conversation(), { opening: { era: 'bare' } });
    const send = (to, { frame }) =>
      [frame]
        .flat()
        .forEach((message) =>
          to === 'client' ? this.receive(message) : this.runs.get(to).inbox.push(message),
        );
    this.router = new Router(conversation, { send, record() {} }, this.start());
  }

  start() {
    this.runs.set(this.runs.size + 1, {
      inbox: [],
      working: [],
      asking: new Map(),
      nextId: 0,
      isAlive: true,
    });
    return this.runs.size;
  }

  receive({ id, method, params, result, error }) {
    if (method === 'roots/list') {
      expect(this.asks.has(id), 'two open requests share an id').toBe(false);
      this.asks.set(id, params);
    } else if (method === 'notifications/cancelled') {
      expect(this.asks.delete(params.requestId), 'a cancellation names an open request').toBe(true);
    } else if (method === 'notifications/progress') {
      this.progress = params.progressToken;
    } else if (this.open.has(id)) {
      if (!error) expect(result.tag, "a call gets its own answer, not another's").toBe(this.open.get(id));
      if (error) expect(this.mayFail, 'a call fails only with a run, or for want of one').toBe(true);
      this.open.delete(id);
    } else {
      expect(this.cancelsOwed.has(result?.tag), 'only a cancelled call is answered when it is not open').toBe(
        true,
      );
    }
  }

  fromClient = (...messages) => {
    const frames = messages.map((message) => ({ jsonrpc: '2.0', ...message }));
    this.router.fromClient({ frame: frames.length === 1 ? frames[0] : frames });
  };
  fromRun = (number, message) => this.router.fromRun(number, { frame: { jsonrpc: '2.0', ...message } });
  pick = (items, choice) => [...items][choice % ([...items].length || 1)];
  liveRun = (choice) =>
    this.pick(
      [...this.runs].filter(([, run]) => run.isAlive),
      choice,
    ) ?? [];

  failing(action) {
    this.mayFail = true;
    action();
    this.mayFail = this.isRefusing;
  }

  newCall() {
    // An id is free again once it is answered, or cancelled on a run that has since been replaced.
    const isTaken = (id) => this.open.has(id) || this.runs.get(this.serving)?.cancelledIds?.has(id);
    let id = this.reusesIds ? 0 : this.tags;
    while (isTaken(id)) id++;
    this.open.set(id, ++this.tags);
    return { id, method: 'tools/call', params: { tag: this.tags } };
  }

  call = () => this.fromClient(this.newCall());
  batch = () => this.fromClient(this.newCall(), this.newCall());

  cancel(choice) {
    const [requestId, tag] = this.pick(this.open, choice) ?? [];
    if (tag === undefined) return;
    const owner = [...this.runs.values()].find(
      (run) => run.isAlive && [...run.inbox, ...run.working].some(({ params }) => params?.tag === tag),
    );
    this.open.delete(requestId);
    this.cancelsOwed.set(tag, owner);
    this.fromClient({ method: 'notifications/cancelled', params: { requestId, of: tag } });
    if (owner) (owner.cancelledIds ??= new Set()).add(requestId);
    const told = [...this.runs.values()].filter((run) => run.inbox.some(({ params }) => params?.of === tag));
    expect(told, 'a cancellation goes to the run with the call, and no other').toEqual(owner ? [owner] : []);
  }

  read(choice) {
    const [number, run] = this.liveRun(choice);
    for (const message of run?.inbox.splice(0) ?? []) {
      if (message.method === 'tools/call') {
        expect(this.executions.has(message.params.tag), 'a call runs once').toBe(false);
        this.executions.set(message.params.tag, number);
        run.working.push(message);
      } else if (message.method === 'notifications/progress') {
        expect(message.params.of.run).toBe(number);
        expect(message.params.progressToken).toBe(message.params.of.id);
      } else if (!message.method) {
        expect(message.result, 'a run gets the answer to its own request').toEqual({
          run: number,
          id: message.id,
        });
        run.asking.delete(message.id);
      }
    }
  }

  resultOf(run, { params }) {
    return { tag: params.tag };
  }

  answer(choice) {
    const [number, run] = this.liveRun(choice);
    const [call] = run?.working.splice(choice % (run.working.length || 1), 1) ?? [];
    if (!call) return;
    const { tag } = call.params;
    if ([...this.open.values()].includes(tag)) {
      this.fromRun(number, { method: 'notifications/progress', params: { progressToken: tag } });
      expect(this.progress, 'progress reaches the client').toBe(tag);
    }
    this.fromRun(number, { id: call.id, result: this.resultOf(run, call) });
  }

  ask(choice) {
    const [number, run] = this.liveRun(choice);
    if (!run) return;
    const id = run.nextId++;
    run.asking.set(id, true);
    this.fromRun(number, {
      id,
      method: 'roots/list',
      params: { of: { run: number, id }, _meta: { progressToken: id } },
    });
  }

  reply(choice) {
    const [id, params] = this.pick(this.asks, choice) ?? [];
    if (!params) return;
    this.asks.delete(id);
    this.fromClient({
      method: 'notifications/progress',
      params: { progressToken: params._meta.progressToken, of: params.of },
    });
    this.fromClient({ id, result: params.of });
  }

  /** A crash, a failed start or the drain limit. The client may be about to answer what the run asked. */
  end(choice) {
    const [number, run] = this.liveRun(choice);
    if (!run) return;
    const crossing = [...this.asks].filter(([, { of }]) => of.run === number);
    run.isAlive = false;
    if (number === this.serving) this.serving = undefined;
    this.failing(() => this.router.abandon(number, 'gone'));
    if (choice % 2) this.swap();
    for (const [id, { of }] of crossing) this.fromClient({ id, result: of });
  }

  standby = () => void this.start();

  swap() {
    this.mayFail = this.isRefusing = false;
    this.router.serve((this.serving = this.start()));
  }

  hold() {
    this.mayFail = this.isRefusing = false;
    this.serving = undefined;
    this.router.hold();
  }

  refuse() {
    this.isRefusing = true;
    this.serving = undefined;
    this.failing(() => this.router.refuse('down'));
  }
}

/**
 * The same, with data: each run loads `disk` as it starts and saves all that it has as it exits. `restart` takes one
 * step in the order that a swap would choose, going by what the router says.
 */
class WorldWithData extends World {
  disk = [];
  acknowledged = [];
  /** Calls that have asked for a further round, as the client holds them. */
  rounds = [];
  retiring = [];
  restarting;

  constructor(reusesIds, writesThrough) {
    super(reusesIds);
    this.writesThrough = writesThrough;
    this.learnTools(1);
  }

  learnTools(number) {
    this.router.conversation
      .writesOf(number)
      .learnTools([{ name: 'read', annotations: { readOnlyHint: true } }]);
  }

  start() {
    const number = super.start();
    Object.assign(this.runs.get(number), { number, memory: [...(this.disk ?? [])] });
    return number;
  }

  callTool(params) {
    const call = this.newCall();
    this.fromClient({ ...call, params: { ...params, ...call.params } });
  }

  write = (choice) => this.callTool({ name: 'write', hasRounds: choice % 4 === 0 });
  look = (choice) => this.callTool({ name: 'read', hasRounds: choice % 4 === 0 });

  nextRound() {
    const round = this.rounds.shift();
    if (!round) return;
    this.callTool(round);
    const run = this.runs.get(round.begunBy);
    if (run.isAlive)
      expect(run.inbox.at(-1)?.params.tag, 'a round goes at once to the run that began it').toBe(this.tags);
  }

  resultOf(run, { params: { name, tag, hasRounds } }) {
    const isAwaited = [...this.open.values()].includes(tag);
    if (hasRounds && isAwaited) {
      this.rounds.push({ name, requestState: `state ${tag}`, begunBy: run.number });
      return { tag, resultType: 'input_required', requestState: `state ${tag}` };
    }
    if (name === 'write') {
      run.memory.push(tag);
      this.acknowledged.push(tag);
      if (this.writesThrough) this.disk = [...run.memory];
    }
    return { tag };
  }

  /** Without saving. No call fails with it unless it is past the drain limit. */
  kill(number, isPastDrainLimit = false) {
    this.runs.get(number).isAlive = false;
    this.mayFail = isPastDrainLimit;
    this.router.abandon(number, 'gone');
    this.mayFail = false;
  }

  save(number) {
    this.disk = [...this.runs.get(number).memory];
  }

  takeOver(number) {
    this.learnTools(number);
    this.router.serve((this.serving = number));
  }

  /** Gives whether the drain limit has passed. Each `yield` waits for the next step and gets its choice. */
  *drain(number) {
    while (this.router.isBusy(number)) if ((yield) % 8 === 0) return true;
    return false;
  }

  *retire(old, hold) {
    this.kill(old, yield* this.drain(old));
    yield;
    this.save(old);
    hold.release();
  }

  *steps() {
    const old = this.serving;
    const hold = this.router.holdBack('writes');
    while (this.retiring.length > 0) yield;
    const mayOverlap = !this.router.conversation.writesOf(old).mayHaveWritten;
    if (!mayOverlap) hold.what = 'calls';
    const isPastDrainLimit = !mayOverlap && (yield* this.drain(old));

    const first = this.start();
    const isBadBuild = (yield) % 4 === 0;
    if (mayOverlap && !isBadBuild) {
      this.takeOver(first);
      return void this.retiring.push(this.retire(old, hold));
    }
    this.kill(first);
    if (isBadBuild) return hold.release();
    const mayCutCalls = isPastDrainLimit || (yield* this.drain(old));
    this.hold();
    this.kill(old, mayCutCalls);
    yield;
    this.save(old);
    const second = this.start();
    yield;
    this.takeOver(second);
    hold.release();
  }

  restart(choice) {
    if ((this.restarting ??= this.steps()).next(choice).done) this.restarting = undefined;
  }

  retireStep(choice) {
    if (this.retiring[0]?.next(choice).done) this.retiring.shift();
  }
}

const stepsOf = (actions) =>
  fc.array(fc.tuple(fc.constantFrom(...actions.split(' ')), fc.nat(50)), { maxLength: 80, size: 'max' });

function expectAllToBeAnswered(world) {
  for (let choice = 0; world.asks.size > 0; choice++) world.reply(choice);
  const alive = [...world.runs.values()].filter(({ isAlive }) => isAlive);
  alive.forEach((run, choice) => {
    world.read(choice);
    while (run.working.length > 0) world.answer(choice);
  });
  expect([...world.open.keys()], 'calls left unanswered').toEqual([]);
  expect(
    alive.flatMap(({ asking }) => [...asking.keys()]),
    "runs' requests left unanswered",
  ).toEqual([]);
  expect(world.router.conversation.calls.size + world.router.conversation.asks.size).toBe(0);
}

test('in any interleaving, no call runs twice, goes unanswered or gets the answer to another', () => {
  const actions =
    'call call call batch cancel read read read answer answer ask reply end standby swap hold refuse';
  fc.assert(
    fc.property(fc.boolean(), stepsOf(actions), (reusesIds, steps) => {
      const world = new World(reusesIds);
      for (const [action, choice] of steps) world[action](choice);
      world.swap();
      expectAllToBeAnswered(world);
    }),
    { numRuns: 600 },
  );
});

test('nor in any interleaving with restarts, good or bad, and every acknowledged write is saved', () => {
  const actions =
    'write look look batch cancel read read answer answer ask reply nextRound restart restart restart retireStep';
  fc.assert(
    fc.property(fc.boolean(), fc.boolean(), stepsOf(actions), (reusesIds, writesThrough, steps) => {
      const world = new WorldWithData(reusesIds, writesThrough);
      for (const [action, choice] of steps) world[action](choice);
      while (world.restarting || world.retiring.length > 0) {
        world.retireStep(0);
        if (world.restarting) world.restart(0);
      }
      expectAllToBeAnswered(world);
      world.save(world.serving);
      expect(world.disk).toEqual(world.acknowledged);
    }),
    { numRuns: 1000 },
  );
});

test.for([
  ['legacy', { task: { taskId: 'a' } }, { status: 'completed' }, ['tasks/result', { content: [] }]],
  [
    'modern',
    { resultType: 'task', taskId: 'a' },
    { status: 'working' },
    ['tasks/get', { status: 'completed', result: {} }],
  ],
])(
  'a %s task keeps its run busy, and is followed while calls are held',
  ([, created, polled, [method, outcome]]) => {
    const world = new World(false);
    const { router } = world;
    const exchange = (request, result) => {
      world.open.set('id', undefined);
      world.fromClient({ id: 'id', ...request });
      expect(world.runs.get(1).inbox.splice(0)).toMatchObject([request]);
      world.fromRun(1, { id: 'id', result });
    };
    exchange({ method: 'tools/call', params: { name: 'slow' } }, created);
    router.holdBack('calls');
    exchange({ method: 'tasks/get', params: { taskId: 'a' } }, polled);
    expect([router.isBusy(1), router.isBusy(1, Infinity)]).toEqual([true, false]);
    exchange({ method, params: { taskId: 'a' } }, outcome);
    expect(router.isBusy(1)).toBe(false);
  },
);

test.for([
  [{ id: 1, method: 'resources/read' }, false],
  [{ id: 1, method: 'prompts/list' }, false],
  [{ id: 1, method: 'logging/setLevel' }, false],
  [{ id: 1, result: {} }, false],
  [{ id: 1, method: 'tools/call', params: { name: 'read' } }, false],
  [{ id: 1, method: 'tools/call', params: { name: 'plain' } }, true],
  [{ id: 1, method: 'tools/call', params: { name: 'unlisted' } }, true],
  [{ id: 1, method: 'tools/call', params: {} }, true],
  [{ id: 1, method: 'custom/method' }, true],
  [{ method: 'notifications/custom' }, true],
  [{ jsonrpc: '1.0', id: 1, method: 'resources/read' }, true],
])('whether %j may write is %s, with the tools listed before it or after', ([message, expected]) => {
  for (const order of ['list send', 'send list']) {
    const writes = new PossibleWrites();
    const steps = {
      list: () =>
        writes.learnTools([{ name: 'read', annotations: { readOnlyHint: true } }, { name: 'plain' }]),
      send: () => writes.noteSent(messagesIn({ jsonrpc: '2.0', ...message })[0]),
    };
    for (const step of order.split(' ')) steps[step]();
    expect(writes.mayHaveWritten).toBe(expected);
  }
});

test('a tool is no longer known to be read-only once its run says that the tools have changed', () => {
  const world = new WorldWithData(false, true);
  world.receive = () => {};
  world.look(1);
  expect(world.router.conversation.writesOf(1).mayHaveWritten).toBe(false);
  world.fromRun(1, { method: 'notifications/tools/list_changed' });
  world.look(1);
  expect(world.router.conversation.writesOf(1).mayHaveWritten).toBe(true);
});

test('the envelope of a large message is read from its two ends', () => {
  const fields = fc.shuffledSubarray(
    [
      ['jsonrpc', '2.0'],
      ['id', 'a"},b'],
      ['method', 'x/y'],
      ['params', null],
    ],
    { minLength: 4 },
  );
  fc.assert(
    fc.property(
      fields,
      fc.dictionary(fc.constantFrom('id', 'method', 'x'), fc.jsonValue()),
      fc.constantFrom(undefined, 1),
      (order, params, indent) => {
        const line = JSON.stringify(
          Object.fromEntries(order.map(([key, value]) => [key, value ?? params])),
          null,
          indent,
        ).replaceAll('\n', ' ');
        expect(envelopeOf(line.slice(0, 100), line.slice(-100))).toEqual({
          jsonrpc: '2.0',
          id: 'a"},b',
          method: 'x/y',
          params: {},
        });
      },
    ),
  );
});

test.for([
  [
    [
      'file:///srv/dist/refund.js:18',
      'if (e.code === "EADDRINUSE") }',
      '^',
      "SyntaxError: Unexpected token '}'",
      '    at x (node:internal/a:1:2)',
    ],
    /^SyntaxError/,
    '/srv/dist/refund.js:18',
  ],
  [
    [
      'TypeError: x is undefined',
      '    at f (/srv/node_modules/a/b.js:1:2)',
      '    at g (/my app/index.js:7:3)',
    ],
    /^TypeError/,
    '/my app/index.js:7',
  ],
  [
    [
      'Traceback:',
      '  File "/srv/main.py", line 3, in <module>',
      '  File "/srv/tools.py", line 9',
      'NameError: no x',
    ],
    /^NameError/,
    '/srv/tools.py:9',
  ],
  [['src/a.ts(3,5): error TS2322: No.', 'src/b.ts(9,1): error TS1005: Nor.'], /TS2322/, 'src/a.ts:3'],
  [
    ['error[E0425]: cannot find value', ' --> src/main.rs:4:5', 'error: could not compile'],
    /E0425/,
    'src/main.rs:4',
  ],
  [['./main.go:12:2: undefined: x'], /undefined: x/, './main.go:12'],
])('the cause and place of a failure (%#)', ([lines, cause, location]) => {
  expect([causeIn(lines), locationIn(lines), conflictIn(lines)]).toEqual([
    expect.stringMatching(cause),
    location,
    undefined,
  ]);
});

test.for([
  ['Error: listen EADDRINUSE: address already in use 127.0.0.1:8080', 8080],
  ['Error: listen EADDRINUSE: address already in use :::3000', 3000],
  [
    "OSError: [Errno 98] error while attempting to bind on address ('127.0.0.1', 8000): address already in use",
    8000,
  ],
  ['OSError: [Errno 98] Address already in use', undefined],
  ['sqlite3.OperationalError: database is locked', undefined],
  ["Error: EEXIST: file already exists, open '/tmp/orders.lock'", undefined],
  ['Another instance is already running', undefined],
  [
    'docker: Error response from daemon: Conflict. The container name "/db" is already in use by container "ab".',
    undefined,
  ],
  ['docker: Error response from daemon: Bind for 0.0.0.0:8080 failed: port is already allocated.', undefined],
])('%s is a conflict', ([line, port]) => {
  expect(conflictIn([line, '    at x (a.js:1:1)'].slice(0, /Error/.test(line) ? 2 : 1))).toEqual({ port });
});
