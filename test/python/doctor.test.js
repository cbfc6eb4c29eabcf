import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { traceStdout } from '../../electron/core/doctor/trace-stdout';
import { startupFindings } from '../../shared/doctor/startup';
import { ROOT, wire } from '../support/sandbox.js';
import { test } from '../support/test.js';

const PYTHON = join(ROOT, '.cache/python/bin/python');

function traced(box, file, env) {
  const trace = traceStdout({ command: PYTHON, args: [file], env: { ...box.env, ...env } });
  box.defer(trace.dispose);
  return { ...trace, child: box.spawn([PYTHON, file], { env: trace.spec.env }) };
}

test.for([
  ['missing-module', 'import left_pad_9', 'left_pad_9'],
  ['missing-variable', 'import os; os.environ["API_KEY"]', 'API_KEY'],
  [
    'missing-variable',
    'from pydantic_settings import BaseSettings\nclass Settings(BaseSettings): api_key: str\nSettings()',
    'API_KEY',
  ],
  [
    'uncaught-exception',
    'import asyncio\nasync def f(): raise ValueError("inner")\nasync def m():\n  async with asyncio.TaskGroup() as g: g.create_task(f())\nasyncio.run(m())',
    'ValueError: inner',
  ],
  ['missing-file', 'open("conf.toml")', 'conf.toml'],
  ['syntax-error', 'def f(:', 'SyntaxError'],
  ['uncaught-exception', '{}["port"] or "permission denied"', 'KeyError'],
  [
    'bad-arguments',
    'import argparse; p = argparse.ArgumentParser(); p.add_argument("db"); p.parse_args()',
    'db',
  ],
  [
    'port-in-use',
    'from socket import *; a = create_server(("127.0.0.1", 0)); create_server(a.getsockname())',
    /port \d+/,
  ],
  [
    'service-unreachable',
    'from socket import *; a = socket(); a.bind(("127.0.0.1", 0)); create_connection(a.getsockname())',
    'refused',
  ],
  [
    'lock-held',
    'import sqlite3; [c.execute("begin exclusive") for c in [sqlite3.connect("d", 0) for _ in "ab"]]',
    'locked',
  ],
  ['out-of-memory', 'bytearray(1 << 60)', 'memory'],
  ['exits-at-once', 'def main(): pass', 'status 0'],
])('%s: %s', async ([rule, code, cause], { box }) => {
  const { stderr, ...exit } = await box.spawn([PYTHON, box.write('main.py', code)]).done;
  const [finding] = startupFindings({ stderr: stderr.split('\n'), exit });
  expect(finding?.rule).toBe(rule);
  expect(finding.cause).toMatch(cause);
});

test("each stray write is placed, the output is unchanged, and the user's sitecustomize still runs", async ({
  box,
}) => {
  const writes = [
    'print("ready", sys.customized)',
    'print({"a": 1})',
    'logging.warning("hello")',
    'sys.stdout.write("text")',
    'sys.stdout.buffer.write(b"bytes\\n")',
    'os.write(1, b"raw\\n")',
  ];
  const lines = [
    'import json, logging, os, sys',
    'logging.basicConfig(stream=sys.stdout)',
    'print(json.dumps({"jsonrpc": "2.0"}))',
    'json.dump({"id": 1, "jsonrpc": "2.0"}, sys.stdout); print()',
    ...writes,
    'print(json.dumps({"jsonrpc": "2.0", "result": "x" * 20000}), flush=True)',
  ];
  const file = box.write('café/main.py', lines.join('\n'));
  const env = { PYTHONPATH: dirname(box.write('own/sitecustomize.py', 'import sys; sys.customized = 1')) };
  const { child, writers } = traced(box, file, env);
  expect(await child.done).toEqual(await box.spawn([PYTHON, file], { env }).done);
  expect(writers()).toEqual(
    writes.map((text) => ({
      file,
      text,
      line: lines.indexOf(text) + 1,
      via: text.startsWith('logging') ? 'logging' : undefined,
    })),
  );
});

test("in an SDK server only the print is blamed, and not the SDK's own writes", async ({ box }) => {
  const file = box.write(
    'main.py',
    'from mcp.server.fastmcp import FastMCP\nprint("ready", flush=True)\nFastMCP("py").run()\n',
  );
  const { child, writers } = traced(box, file);
  expect(await wire(child).initialize()).toHaveProperty('result');
  expect(writers()).toEqual([{ file, line: 2, text: 'print("ready", flush=True)' }]);
});

test('a print to a stream that replaced sys.stdout is placed, and not the flush that follows', async ({
  box,
}) => {
  const file = box.write(
    'main.py',
    'import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint("ready")\nsys.stdout.flush()\n',
  );
  const { child, writers } = traced(box, file);
  await child.done;
  expect(writers()).toMatchObject([{ line: 3 }]);
});
