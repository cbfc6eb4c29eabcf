import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client as ModernClient } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { CLI, fixture, isAlive, NODE, real, ROOT, script, wire } from '../support/sandbox.js';
import { test } from '../support/test.js';

describe('the tap is invisible', () => {
  test('any bytes, split anywhere, leave as they entered', async ({ box }) => {
    const piece = fc.oneof(
      fc.uint8Array({ maxLength: 300 }).map(Buffer.from),
      fc.json().map(Buffer.from),
      fc.string({ unit: 'binary' }).map(Buffer.from),
      fc
        .constantFrom('\n', '\r\n', '\ufeff', '\x03', '\x04', '\x1b[0m', '{"password":"hunter2hunter2"}\n')
        .map(Buffer.from),
      fc.integer({ min: 60_000, max: 200_000 }).map((size) => Buffer.alloc(size, 'é')),
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(piece, { maxLength: 12 }),
        fc.array(fc.nat(), { maxLength: 8 }),
        async (pieces, cuts) => {
          const bytes = Buffer.concat(pieces);
          const tap = box.tap(['cat']);
          const ends = [...cuts.map((cut) => cut % (bytes.length + 1)), bytes.length].sort((a, b) => a - b);
          let [sent, echoed] = [0, 0];
          tap.stdout.on('data', (chunk) => (echoed += chunk.length));
          for (const end of ends) {
            tap.stdin.write(bytes.subarray(sent, (sent = end)));
            // Waiting for the echo makes each cut a real one, and shows that nothing is held back.
            while (echoed < sent) await once(tap.stdout, 'data');
          }
          tap.stdin.end();
          const result = await tap.done;
          expect(result.bytes.equals(bytes)).toBe(true);
          expect(result.code).toBe(0);
        },
      ),
      { numRuns: 60 },
    );
    for (const file of readdirSync(join(box.data, 'sessions'))) {
      const lines = readFileSync(join(box.data, 'sessions', file), 'utf8')
        .trimEnd()
        .split('\n');
      expect(lines.map((line) => JSON.parse(line)).at(-1).event).toEqual({ type: 'end' });
    }
  });

  test('arguments, environment and folder are as without it, and nothing is a terminal', async ({ box }) => {
    const command = fixture('--', '', 'a b', '$HOME', '--name', '"é"');
    const env = { 'my-key': 'x=\né', EMPTY: '', PERL5OPT: '-Mno::such', LC_ALL: 'no-such' };
    const direct = await wire(box.spawn(command, { env })).call('about');
    const tapped = await wire(box.tap(command, { env })).call('about');
    expect(tapped).toEqual({ ...direct, pid: tapped.pid, ttys: [false, false, false] });
  });

  test.for([
    ['exit 0', { code: 0, signal: null }],
    ['exit 42', { code: 42, signal: null }],
    ['kill -KILL $$', { code: null, signal: 'SIGKILL' }],
    ['kill -TERM $$', { code: null, signal: 'SIGTERM' }],
    ['kill -PIPE $$', { code: null, signal: 'SIGPIPE' }],
  ])('it ends as its server does: %s', async ([code, exit], { box }) => {
    expect(await box.tap(['sh', '-c', code]).done).toMatchObject(exit);
  });

  test.for(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGUSR1'])('%s reaches the server', async (signal, { box }) => {
    const tap = box.tap(
      script(`process.on('${signal}', () => process.exit(7)); console.log('up'); process.stdin.resume()`),
    );
    await once(tap.stdout, 'data');
    tap.kill(signal);
    expect((await tap.done).code).toBe(7);
  });

  test('a missing command ends it with 127, and the recording names the client', async ({ box }) => {
    const tap = box.tap(['no-such-command']);
    void wire(tap).initialize('cursor-vscode');
    expect(await tap.done).toMatchObject({
      code: 127,
      stdout: '',
      stderr: expect.stringContaining('Command not found: no-such-command'),
    });
    expect(await box.json(['sessions'])).toMatchObject([{ client: 'cursor', health: 'failing' }]);
  });

  test('--env adds a variable, and is refused without a name', async ({ box }) => {
    const print = ['sh', '-c', 'echo "$A"'];
    expect(await box.tap(print, { flags: ['--env', 'A=1=2'] }).done).toMatchObject({
      code: 0,
      stdout: '1=2\n',
    });
    expect(await box.tap(print, { flags: ['--env', '=1'] }).done).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('It must be NAME=value'),
    });
  });

  test('a slow client still gets all that the server wrote before it exited', async ({ box }) => {
    const tap = box.tap(['head', '-c', '300000', '/dev/zero']);
    tap.stdout.pause();
    await sleep(1000);
    tap.stdout.resume();
    expect((await tap.done).bytes.length).toBe(300_000);
  });

  test('the client finds out when its server closes stdout', async ({ box }) => {
    const tap = box.tap(['sh', '-c', 'exec >&-; cat >/dev/null']);
    await once(tap.stdout, 'end');
    expect(tap.exitCode).toBe(null);
  });

  test('the server finds out when its client stops listening', async ({ box }) => {
    const tap = box.tap(['yes']);
    await once(tap.stdout, 'data');
    tap.stdout.destroy();
    expect((await tap.done).code).not.toBe(0);
  });

  test("from a terminal the client's log is plain text, while the recording keeps the colour", async ({
    box,
  }) => {
    const text = '\x1b[31mred\x1b[0m ě Û✜ \x1b]8;;http://example.test\x07link\x1b]8;;\x07\nnext\n';
    const { stderr } = await box.tap(script(`process.stderr.write(${JSON.stringify(text)})`), {
      flags: ['--pty'],
    }).done;
    expect(stderr).toBe('red ě Û✜ link\nnext\n');
    expect((await box.log()).filter(({ from }) => from === 'stderr').map((record) => record.text)).toEqual(
      text.trimEnd().split('\n'),
    );
  });

  test('the server keeps answering when its client never reads stderr', async ({ box }) => {
    const tap = box.tap(fixture(), { collect: [] });
    const server = wire(tap);
    for (let round = 0; round < 12; round++) {
      expect(await server.call('stderr', { text: `${'x'.repeat(999)}\n`, times: 1000 })).toBe('written');
    }
    tap.stdin.end();
    expect((await tap.done).code).toBe(0);
  });

  test('a message past the recording limit is forwarded whole and recorded as cut', async ({ box }) => {
    const size = 65 * 2 ** 20;
    const { bytes } = await box.tap(script(`console.log('{"a":"' + 'x '.repeat(${size / 2}) + '"}')`)).done;
    expect(bytes.length).toBe(size + 9);
    expect((await box.log()).find(({ from }) => from === 'server')).toMatchObject({
      cutFrom: size + 9,
      text: expect.stringMatching(/^\{"a":"x x/),
    });
  });
});

describe('the tap fails open', () => {
  const stillServes = async (tap) => {
    const server = wire(tap);
    for (const text of ['one', 'two']) {
      expect(await server.call('echo', { text })).toEqual({ text });
      await sleep(60);
    }
    tap.stdin.end();
    expect((await tap.done).code).toBe(0);
  };

  test('when the data folder cannot be made', ({ box }) =>
    stillServes(box.tap(fixture(), { env: { MCPDECK_HOME: join(box.write('file', ''), 'data') } })));

  test('when the data folder is deleted under it', async ({ box }) => {
    const tap = box.tap(fixture());
    await expect.poll(() => existsSync(join(box.data, 'sessions'))).toBe(true);
    rmSync(box.data, { recursive: true, maxRetries: 5 });
    await stillServes(tap);
  });

  test('when writes fail, and it says so', async ({ box }) => {
    const tap = box.spawn(['sh', '-c', 'ulimit -f 8; exec "$@"', 'sh', NODE, CLI, 'tap', '--', ...fixture()]);
    await wire(tap).call('large', { bytes: 100_000 });
    await expect.poll(() => box.json(['ps'])).toMatchObject([{ reason: 'Not being recorded' }]);
    await stillServes(tap);
    expect((await box.log())[0].event.type).toBe('spawn');
  });

  test('when the native module is missing', async ({ box }) => {
    cpSync(join(ROOT, 'dist'), join(box.home, 'dist'), { recursive: true });
    await stillServes(box.spawn([NODE, join(box.home, 'dist/cli.cjs'), 'tap', '--pty', '--', ...fixture()]));
    expect((await box.log())[0].event).toMatchObject({
      stderr: 'pipe',
      ptyProblem: expect.stringContaining('node-pty'),
    });
  });
});

describe('an attached instance', () => {
  test('is named after its client in the legacy era', async ({ box }) => {
    const client = await box.client({ name: 'claude-code', version: '2.1.0' }, real('memory'));
    await client.listTools();
    await expect
      .poll(() => box.json(['ps']))
      .toMatchObject([
        {
          name: 'memory',
          client: 'claude-code',
          clientVersion: '2.1.0',
          control: 'attached',
          state: 'running',
          health: 'ok',
          tools: 9,
        },
      ]);
  });

  test('is named after its client in the modern era, and the probe is no crash', async ({ box }) => {
    const client = new ModernClient(
      { name: 'new-client', version: '9.0' },
      { versionNegotiation: { mode: 'auto' } },
    );
    box.defer(() => client.close());
    const args = [CLI, 'tap', '--', ...real('everything-modern')];
    await client.connect(new StdioClientTransport({ command: NODE, args, env: box.env, stderr: 'ignore' }));
    await client.listTools();
    await expect
      .poll(() => box.json(['ps']))
      .toMatchObject([{ client: 'new-client', clientVersion: '9.0', health: 'ok', tools: 23 }]);
    expect((await box.json(['sessions'])).map(({ reason }) => reason)).toEqual([
      'Healthy',
      'A version probe by the client',
    ]);
  });

  test('has the PID of the server, not of its wrapper', async ({ box }) => {
    const { pid } = await wire(box.tap(['sh', '-c', '"$@"; exit', 'sh', ...fixture()])).call('about');
    expect(await box.json(['ps'])).toMatchObject([{ pid }]);
  });

  test('is stopped by end of input, then SIGTERM, then SIGKILL, with its whole tree', async ({ box }) => {
    const tap = box.tap(fixture('ignores-eof', 'ignores-term', 'family=pids'), {
      flags: ['--name', 'stubborn'],
    });
    await wire(tap).initialize();
    const pids = JSON.parse(readFileSync(join(box.home, 'pids'), 'utf8'));
    expect(await box.json(['stop', 'stubborn'])).toMatchObject([{ name: 'stubborn', state: 'stopped' }]);
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await tap.done).toMatchObject({ signal: 'SIGKILL', stderr: 'got end of input\ngot SIGTERM\n' });
    expect(await box.json(['ps'])).toEqual([]);
  });

  test('does not outlive a tap that is killed', async ({ box }) => {
    const tap = box.tap(fixture('ignores-eof', 'ignores-term'));
    const { pid } = await wire(tap).call('about');
    await expect.poll(async () => (await box.log()).length).toBeGreaterThan(2);
    tap.kill('SIGKILL');
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(await box.json(['ps'])).toEqual([]);
    expect(await box.json(['sessions'])).toMatchObject([
      { live: false, messages: 2, reason: 'Its end was not recorded' },
    ]);
  });

  test('does not outlive a tap whose client kills its other descendants too', async ({ box }) => {
    const tap = box.tap(fixture('ignores-eof', 'ignores-term'));
    const { pid } = await wire(tap).call('about');
    const children = (await box.spawn(['pgrep', '-P', String(tap.pid)]).done).stdout
      .trim()
      .split('\n')
      .map(Number);
    for (const other of [...children, tap.pid].filter((child) => child !== pid))
      process.kill(other, 'SIGKILL');
    await expect.poll(() => isAlive(pid)).toBe(false);
  });

  test('has written every message by the time that a signal has reached its server', async ({ box }) => {
    const tap = box.tap(fixture('ignores-eof', 'ignores-term'));
    const server = wire(tap);
    await Promise.all(Array.from({ length: 200 }, (_, count) => server.call('echo', { count })));
    tap.kill('SIGTERM');
    await once(tap.stderr, 'data');
    tap.kill('SIGKILL');
    expect(await box.json(['sessions'])).toMatchObject([{ messages: 400 }]);
  });

  test('records large results in order and masked, even when it ends right after one', async ({ box }) => {
    const tap = box.tap(fixture(), { env: { MY_TOKEN: 'env-secret-value' } });
    const server = wire(tap);
    const text = `${'é '.repeat(400_000)}env-secret-value`;
    for (const pause of [0, 500, 0]) {
      await server.call('echo', { text });
      await server.call('echo', { text: 'small' });
      await sleep(pause);
    }
    tap.kill();
    await tap.done;
    const messages = (await box.log()).flatMap(({ message }) => message ?? []);
    expect(messages.map(({ id }) => id)).toEqual([1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]);
    for (const at of [0, 4, 8])
      expect(messages[at].params.arguments.text === text.replace('env-secret-value', '[masked]')).toBe(true);
  });

  test('keeps secrets out of its recording and leaves them on the wire', async ({ box }) => {
    const secrets = [
      'env-secret-value',
      'flag-secret-value',
      'url-secret-value',
      'field-secret',
      'ghp_' + 'a1'.repeat(18),
    ];
    const env = {
      SERVICE_TOKEN: secrets[0],
      DATABASE_URL: `postgres://me:${secrets[2]}@db/x`,
      PLAIN: 'plain-value',
    };
    const tap = box.tap(fixture('--api-key', secrets[1]), { env });
    const server = wire(tap);
    const sent = { password: secrets[3], note: `use ${secrets[4]}` };
    expect(await server.call('echo', sent)).toEqual(sent);
    expect((await server.call('about')).env).toMatchObject(env);
    await server.call('stderr', { text: `split ${secrets[0].slice(0, 10)}` });
    await expect
      .poll(async () => (await box.log()).some(({ event }) => event?.type === 'unfinished-line'))
      .toBe(true);
    await server.call('stderr', { text: `${secrets[0].slice(10)} here\n` });
    tap.stdin.end();
    expect((await tap.done).stderr).toContain(secrets[0]);

    const [{ file }] = await box.json(['sessions']);
    const journal = readFileSync(file, 'utf8');
    for (const secret of secrets) expect(journal).not.toContain(secret);
    expect(journal).toContain('split [masked] here');
    expect(journal.split('\n')[1]).toContain('"PLAIN"');
    expect(journal.split('\n')[1]).not.toContain('plain-value');
    expect([box.data, join(box.data, 'sessions'), file].map((path) => statSync(path).mode & 0o777)).toEqual([
      0o700, 0o700, 0o600,
    ]);
  });
});
